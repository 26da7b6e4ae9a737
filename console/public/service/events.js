// Follows a stream of server-sent events, and reconnects when it ends or goes silent.

import { isFinal, send } from "./api.js";
import { sleep } from "./tasks.js";

/** Three of the service's default heartbeats. A dead connection gives no other sign. */
const SILENCE_MS = 45_000;

/**
 * @param {string} path
 * @param {AbortSignal} signal Ends the following.
 * @param {() => void} onEvent
 * @param {() => void} onLost
 */
export async function follow(path, signal, onEvent, onLost) {
  let failures = 0;
  while (!signal.aborted) {
    const error = await read(path, signal, () => {
      failures = 0;
      onEvent();
    }).catch((error) => error);
    if (signal.aborted) return;
    onLost();
    if (isFinal(error)) return;
    await sleep(Math.min(10_000, 500 * 2 ** failures++));
  }
}

/** @param {string} path @param {AbortSignal} signal @param {() => void} onEvent */
async function read(path, signal, onEvent) {
  const silence = new AbortController();
  const watch = () => setTimeout(() => silence.abort(), SILENCE_MS);
  let watchdog = watch();
  try {
    const body = await send(path, { signal: AbortSignal.any([signal, silence.signal]) }, ({ body }) => body);
    const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
    let rest = "";
    while (reader) {
      const { done, value } = await reader.read();
      if (done) return;
      clearTimeout(watchdog);
      watchdog = watch();
      const lines = (rest + value).split("\n");
      rest = lines.pop() ?? "";
      if (lines.some((line) => line.startsWith("data:"))) onEvent();
    }
  } finally {
    clearTimeout(watchdog);
  }
}
