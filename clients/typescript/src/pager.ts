/** A list that is fetched as it is read. `for await` gives its items, and starts from the top each time. */
export class Pager<Page, Item> implements AsyncIterable<Item> {
  /** The pages one by one. Some may be empty. */
  readonly pages: () => AsyncGenerator<Page, void>;
  readonly #itemsOf: (page: Page) => Item[];

  constructor(pages: () => AsyncGenerator<Page, void>, itemsOf: (page: Page) => Item[]) {
    this.pages = pages;
    this.#itemsOf = itemsOf;
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Item, void> {
    for await (const page of this.pages()) yield* this.#itemsOf(page);
  }

  /** The first page alone. */
  async page(): Promise<Page> {
    return (await this.pages().next()).value as Page;
  }

  /** All the items, in memory at once. */
  async toArray(): Promise<Item[]> {
    const items: Item[] = [];
    for await (const item of this) items.push(item);
    return items;
  }
}
