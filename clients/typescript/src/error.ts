// Turns a refusal by the service into an error.
import type { Schemas } from "./bodies.js";

type Problem = Schemas["Problem"];

/** A reply with a status of 400 or more. */
export class TimeMachineError extends Error {
  /** Also knows those of another copy of this package, which a bundler may have loaded. */
  static override [Symbol.hasInstance](value: unknown): boolean {
    return value instanceof Error && value.name === "TimeMachineError";
  }

  override readonly name = "TimeMachineError";
  readonly status: number;
  /** What programs go by. Undefined when the reply is not a problem, such as a proxy's 502. */
  readonly code: Problem["code"] | undefined;
  /** What went wrong, for people. */
  readonly detail: string;
  /** The field, parameter or header at fault. */
  readonly field: string | undefined;
  /** The reply's headers, for `Retry-After` and `X-Request-Id`. */
  readonly headers: Headers;

  constructor(response: Response, problem?: Partial<Problem>) {
    const detail = problem?.detail ?? "the reply is not a TimeMachine problem";
    super(`${response.status} ${problem?.code ?? response.statusText}: ${detail}`);
    this.status = response.status;
    this.code = problem?.code;
    this.detail = detail;
    this.field = problem?.field;
    this.headers = response.headers;
  }
}

export async function readError(response: Response): Promise<TimeMachineError> {
  const body = await response.json().catch(() => undefined);
  const isProblem = response.headers.get("Content-Type")?.startsWith("application/problem+json");
  return new TimeMachineError(response, isProblem ? body : undefined);
}
