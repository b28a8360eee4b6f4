// Two different messages under one id or key.

import { lookUp, route, write } from "./api.js";
import { html, json, phrase } from "./dom.js";
import { instant } from "./format.js";
import { nameFact, side } from "./sides.js";

/** @typedef {{chat: string, root?: string, id: string, sender: string, body: unknown, sent_at: string, key?: string, mentions?: string[], silent?: boolean}} Message */

/** @param {Message} message @returns {import("./sides.js").Fact[]} */
const factsOf = ({ id, root, sender, sent_at, key, body }) => [
  ["Id", html("code", {}, id)],
  ["Thread", root && html("code", {}, root)],
  ["Sender", nameFact(sender)],
  ["Sent", instant(sent_at)],
  ["Key", nameFact(key)],
  ["Body", json(body)],
];

/** @type {import("./conflicts.js").Kind<{message: Message, kept: string}>} */
export const messageId = {
  title: "Two messages had one id or key",
  summary: ({ message }) =>
    phrase`In ${message.chat}, message ${message.id} from ${message.sender} gave way to another.`,
  async examine({ id, message, kept }, dismiss) {
    const { chat, root, sender, body, mentions, silent } = message;
    const messages = root ? route`v1/chats/${chat}/threads/${root}/messages` : route`v1/chats/${chat}/messages`;
    /** @type {(?Message)[]} */
    const [winner] = await lookUp(`${messages}/${kept}`);
    return {
      sides: [
        side("good", "Kept", winner ? factsOf(winner) : `Message ${kept} has since been unsent or cleared.`),
        side("bad", "Gave way", factsOf(message)),
      ],
      remedies: [
        {
          label: "Send the one that gave way again",
          consequence: phrase`It becomes a new message from ${sender}, sent now, and the conflict is dismissed. It will have no expiry of its own and will not mention everyone, since a conflict records neither. If your app numbers this chat's messages, give its next number: an id that Kidoku picks would sort after all that follow.`,
          field: { label: "New id (empty: Kidoku picks one)", value: "" },
          async act(newId) {
            await write(
              "POST",
              messages,
              { id: newId || null, sender, body, mentions, silent },
              { "idempotency-key": `conflict-${id}` },
            );
            await dismiss();
          },
        },
      ],
      ifDismissed: "The chat stays as it is, and nobody can read the message that gave way.",
    };
  },
};
