// Has openapi-typescript write the document's schemas, and one more for each method's parameters.

import openapiTS, { astToString } from "openapi-typescript";
import ts from "typescript";
import { pascal } from "./operations.js";

/** @type {Record<string, string>} */
const TYPE_OF_FORMAT = { binary: "Blob", "message-id": "string | bigint | number" };

const MESSAGE_ID_INPUT = {
  type: "string",
  format: "message-id",
  description: "A message's id, as a call takes it. A number above 2^53 - 1 is refused.",
};

/** @param {import("./operations.js").Document} document @param {import("./operations.js").Operation[]} operations */
export async function types(document, operations) {
  const params = operations
    .filter(({ params }) => Object.keys(params.properties).length > 0)
    .map(({ name, params }) => {
      const text = JSON.stringify({ type: "object", ...params }).replaceAll(
        '/MessageId"',
        '/MessageIdInput"',
      );
      return [`${pascal(name)}Params`, JSON.parse(text)];
    });
  const schemas = {
    ...document.components.schemas,
    ...Object.fromEntries(params),
    MessageIdInput: MESSAGE_ID_INPUT,
  };
  const nodes = await openapiTS(
    { openapi: "3.1.0", info: { title: "Kidoku", version: "1" }, components: { schemas } },
    {
      rootTypes: true,
      rootTypesNoSchemaPrefix: true,
      defaultNonNullable: false,
      transform({ format }) {
        const type = TYPE_OF_FORMAT[format ?? ""];
        return type === undefined ? undefined : ts.factory.createTypeReferenceNode(type);
      },
      // So that `{ since: cursor }` compiles under `exactOptionalPropertyTypes` while there is no cursor yet.
      transformProperty(property, _schema, { path }) {
        const { modifiers, name, questionToken, type } = property;
        if (!questionToken || !type || !path?.includes("Params/")) return property;
        const absent = ts.factory.createKeywordTypeNode(ts.SyntaxKind.UndefinedKeyword);
        const either = ts.factory.createUnionTypeNode([type, absent]);
        return ts.factory.updatePropertySignature(property, modifiers, name, questionToken, either);
      },
    },
  );
  return astToString(nodes);
}
