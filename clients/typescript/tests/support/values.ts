import assert from "node:assert/strict";

export function range(count: number): number[] {
  return Array.from({ length: count }, (_, index) => index);
}

/** The error with which a call fails, once it is known to be of exactly that class. */
export async function thrown<Thrown extends Error>(
  type: new (...parameters: never[]) => Thrown,
  call: Promise<unknown>,
): Promise<Thrown> {
  const error = await call.then(
    () => assert.fail(`there was no ${type.name}`),
    (error) => error,
  );
  if (error.constructor !== type) throw error;
  return error;
}

export async function next<Item>(items: AsyncIterator<Item, void>): Promise<Item> {
  const { done, value } = await items.next();
  assert.ok(!done, "it ended early");
  return value;
}
