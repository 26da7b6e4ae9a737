// Calls the service's public API with the tester's key.

import { parseExactly } from "./json.js";

/**
 * @typedef {object} Options
 * @property {string} [method]
 * @property {Record<string, string>} [query]
 * @property {object} [body]
 * @property {AbortSignal} [signal]
 */

const TIMEOUT_MS = 20_000;

/** A refusal or failure, whose message is fit to show. */
export class Problem extends Error {
  /** @param {string} detail @param {number} status 0 if there was no reply. @param {string} [field] */
  constructor(detail, status = 0, field = undefined) {
    super(detail);
    this.status = status;
    this.field = field;
  }
}

/**
 * An error's message in the page's words.
 * @param {unknown} error
 * @param {Record<string, string>} labels What the page calls the API's fields.
 */
export function detailOf(error, labels = {}) {
  const message = error instanceof Error ? error.message : String(error);
  return message
    .replace(/^\w+(?=: )/, (name) => (Object.hasOwn(labels, name) && labels[name]) || name)
    .replaceAll(/`([^`]*)`/g, "“$1”");
}

/** @param {unknown} error */
export const statusOf = (error) => (error instanceof Problem ? error.status : 0);

export const credential = {
  key: "",
  /** @type {(problem: Problem) => void} */
  onRefused: () => {},
};

/** @param {string} path Relative, so that a path prefix is kept. @param {Options} options */
export async function send(path, { method, query, body, signal } = {}) {
  const { key } = credential;
  const response = await fetch(query ? `${path}?${new URLSearchParams(query)}` : path, {
    method,
    headers: {
      ...(key && { Authorization: `Bearer ${key}` }),
      ...(body && { "Content-Type": "application/json" }),
    },
    body: body && JSON.stringify(body),
    signal: signal ?? AbortSignal.timeout(TIMEOUT_MS),
  }).catch(() => {
    throw new Problem("The service could not be reached.");
  });
  if (response.ok) return response;

  // A proxy's error page is not JSON.
  const reply = await response.json().catch(() => null);
  const { status } = response;
  const problem = new Problem(reply?.detail ?? `The service answered ${status}.`, status, reply?.field);
  if (status === 401 && key === credential.key) credential.onRefused(problem);
  throw problem;
}

/** @template T @param {string} path @param {Options} [options] @returns {Promise<T>} */
export async function call(path, options) {
  return (await send(path, options)).json();
}

/** @param {string} userPath @param {Options} [options] @returns {Promise<Api.Context>} */
export async function callContext(userPath, options) {
  return parseExactly(await (await send(`${userPath}/context`, options)).text());
}

/**
 * Follows a list's cursors for up to `most` items, and says whether more were left.
 * @template T
 * @param {string} path
 * @param {number} most
 * @param {Record<string, string>} query
 * @returns {Promise<{items: T[], more: boolean}>}
 */
export async function list(path, most, query = {}) {
  /** @type {T[]} */
  const items = [];
  let cursor = "";
  do {
    const limit = String(Math.min(1000, most - items.length));
    /** @type {{items: T[], nextCursor: string | null}} */
    const page = await call(path, { query: { ...query, limit, cursor } });
    items.push(...page.items);
    cursor = page.nextCursor ?? "";
  } while (cursor && items.length < most);
  return { items, more: cursor !== "" };
}
