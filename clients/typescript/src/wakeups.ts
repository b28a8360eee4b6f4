import { CursorExpiredError } from "./generated/errors.js";
import type { EventStream } from "./stream.js";

type AnyStream = EventStream<{ token: string }>;
type Cause = "listening" | "events";

/**
 * Yields once a stream is listening, and again whenever events have come since the last time. A burst that
 * arrives while the caller is busy makes one wakeup.
 */
export async function* wakeups(listen: () => AnyStream): AsyncGenerator<Cause, void> {
  while (true) {
    const stream = listen();
    try {
      return yield* wakeupsOf(await stream.open());
    } catch (error) {
      // The events are gone, but a wakeup stands for any number of them.
      if (!(error instanceof CursorExpiredError)) throw error;
    } finally {
      stream.close();
    }
  }
}

async function* wakeupsOf(stream: AnyStream): AsyncGenerator<Cause, void> {
  let hasNews = false;
  let failure: { error: unknown } | undefined;
  let wake = () => {};
  const drain = async () => {
    for await (const _ of stream) {
      hasNews = true;
      wake();
    }
  };
  drain().catch((error) => {
    failure = { error };
    wake();
  });

  yield "listening";
  while (!failure) {
    if (hasNews) {
      hasNews = false;
      yield "events";
    } else {
      await new Promise<void>((resolve) => {
        wake = resolve;
      });
    }
  }
  throw failure.error;
}
