// Calls the service's public API with the tester's key.

import { parseExactly } from "./json.js";

/**
 * @typedef {object} Options
 * @property {string} [method]
 * @property {string} [key] One to try, in place of the key in use.
 * @property {Record<string, string>} [query]
 * @property {Record<string, string>} [headers]
 * @property {object | string} [body] A string is JSON already.
 * @property {AbortSignal} [signal] Takes the place of the time limit.
 */

const TIMEOUT_MS = 20_000;

/** A refusal or failure. */
export class Problem extends Error {
  /** Whether a write ended so, and may or may not have been made. */
  isInDoubt = false;

  /**
   * @param {string} detail
   * @param {{status?: number, code?: string, field?: string, delivery?: Api.Delivery}} facts `status` is 0 if no whole reply came.
   */
  constructor(detail, { status = 400, code = "", field = "", delivery } = {}) {
    super(detail);
    this.status = status;
    this.code = code;
    this.field = field;
    this.delivery = delivery;
  }
}

/** @param {unknown} error */
export const statusOf = (error) => (error instanceof Problem ? error.status : undefined);

/** Whether asking again may help. @param {unknown} error */
export const isOutage = (error) => error instanceof Problem && (error.status === 0 || error.status >= 500);

/** Whether only another key or another user can change the answer. @param {unknown} error */
export const isFinal = (error) => [400, 401, 403].includes(statusOf(error) ?? 0);

export const credential = {
  key: "",
  /** @type {(problem: Problem) => void} */
  onRefused: () => {},
};

/** The paths whose last read met an outage, and how often one of them has answered again. */
export const outages = { paths: new Set(), ended: 0 };

/** @param {string} id */
export function userPath(id) {
  if (id === "." || id === "..") throw new Problem("A browser cannot ask for the user ids `.` and `..`");
  return `v1/users/${encodeURIComponent(id)}`;
}

/**
 * @template T
 * @param {string} path Relative, so that a path prefix is kept.
 * @param {Options} options
 * @param {(response: Response) => T | Promise<T>} read
 */
export async function send(path, options, read) {
  try {
    const reply = await read(await request(path, options));
    if (outages.paths.delete(path)) outages.ended++;
    return reply;
  } catch (error) {
    const problem = error instanceof Problem ? error : unanswered(error);
    if (isOutage(problem) && !options.method) outages.paths.add(path);
    problem.isInDoubt = isOutage(problem) && Boolean(options.method);
    throw problem;
  }
}

/** @param {string} path @param {Options} options */
async function request(path, { method, query, headers, body, signal, key = credential.key }) {
  const response = await fetch(query ? `${path}?${new URLSearchParams(query)}` : path, {
    method,
    headers: {
      ...headers,
      ...(key && { Authorization: `Bearer ${key}` }),
      ...(body && { "Content-Type": "application/json" }),
    },
    body: typeof body === "object" ? JSON.stringify(body) : body,
    signal: signal ?? AbortSignal.timeout(TIMEOUT_MS),
  });
  if (response.ok) return response;

  // A proxy's error page is not JSON.
  const reply = await response.json().catch(() => null);
  const { status } = response;
  const problem = new Problem(reply?.detail ?? `The service answered ${status}`, { ...reply, status });
  if (status === 401 && key === credential.key) credential.onRefused(problem);
  throw problem;
}

/** @param {unknown} error */
function unanswered(error) {
  return error instanceof DOMException && error.name === "TimeoutError"
    ? new Problem("The service did not answer in time", { status: 0, code: "timeout" })
    : new Problem("The service could not be reached", { status: 0 });
}

/** @param {string} path @param {Options} options */
export const callForText = (path, options = {}) => send(path, options, (response) => response.text());

/** @template T @param {string} path @param {Options} options @returns {Promise<T>} */
export const call = (path, options = {}) => send(path, options, (response) => response.json());

/** @param {string} userPath @param {Options} [options] @returns {Promise<Api.Context>} */
export async function callContext(userPath, options) {
  return parseExactly(await callForText(`${userPath}/context`, options));
}

/**
 * Follows a list's cursors for up to `most` items, and says whether more were left.
 * @template T
 * @param {string} path
 * @param {number} most
 * @param {Record<string, string>} query
 * @returns {Promise<Api.List<T>>}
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
