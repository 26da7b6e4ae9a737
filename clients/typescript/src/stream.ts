// Reads one connection to a user's event stream.
import { createParser, type EventSourceMessage } from "eventsource-parser";
import type { Client } from "./client.js";

export interface StreamOptions {
  client: Client;
  userId: string;
  /** How long nothing may arrive before the connection counts as dead. */
  silenceMs: number;
  signal: AbortSignal;
  onEvent(event: EventSourceMessage): void;
}

/** Passes on events until the connection is lost or `signal` aborts, and resolves with the reason. */
export function readStream(options: StreamOptions): Promise<Error> {
  const { client, userId, silenceMs, signal, onEvent } = options;
  const request = new AbortController();
  let reader: ReadableStreamDefaultReader<string> | undefined;
  let silence: ReturnType<typeof setTimeout> | undefined;

  return new Promise((resolve) => {
    // Resolves without waiting for `read`, which may be stuck in the caller's credential function.
    function end(reason: unknown) {
      clearTimeout(silence);
      signal.removeEventListener("abort", onAbort);
      request.abort();
      // Node's fetch misses an abort once the Request has been garbage collected.
      reader?.cancel().catch(() => {});
      resolve(reason instanceof Error ? reason : new Error(String(reason)));
    }

    function onAbort() {
      end(signal.reason);
    }

    function expectMore() {
      clearTimeout(silence);
      silence = setTimeout(end, silenceMs, new Error(`nothing arrived for ${silenceMs} ms`));
    }

    async function read() {
      const { data } = await client.GET("/v1/users/{userId}/events", {
        params: { path: { userId } },
        parseAs: "stream",
        signal: request.signal,
        // Otherwise a browser's cache makes a second stream of the same URL wait for the first.
        cache: "no-store",
      });
      reader = data?.pipeThrough(new TextDecoderStream()).getReader();
      const parser = createParser({ onEvent });
      while (reader) {
        const chunk = await reader.read();
        if (chunk.done || request.signal.aborted) break;
        expectMore();
        parser.feed(chunk.value);
      }
      return new Error("the event stream ended");
    }

    signal.addEventListener("abort", onAbort);
    expectMore();
    read().then(end, end);
  });
}
