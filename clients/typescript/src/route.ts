/** What the OpenAPI document says of one operation. */
export interface Route {
  method: string;
  /** With a `{name}` for each path parameter. */
  path: string;
  query: string[];
  body?: "json" | "bytes";
  reply: "json" | "text" | "bytes" | "events" | "none";
  takesToken: boolean;
  /** It honours `Idempotency-Key`. */
  takesKey: boolean;
  /** It honours `Prefer: wait`. */
  waits: boolean;
}
