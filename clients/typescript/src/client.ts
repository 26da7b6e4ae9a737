// The typed HTTP client: openapi-fetch with a credential, and refusals thrown as errors.
import createFetchClient, {
  type FetchResponse,
  type MaybeOptionalInit,
  type ParseAs,
} from "openapi-fetch";
import type { HttpMethod, MediaType, PathsWithMethod } from "openapi-typescript-helpers";
import { readError } from "./error.js";
import { checkPath } from "./path.js";
import type { paths } from "./schema.js";

export interface ClientOptions {
  /** Where the service is, such as `https://time.example.com`. */
  baseUrl: string;
  /** An API key or a JWT. A function is called for each request, so it can refresh a token. */
  credential?: string | (() => string | Promise<string>) | undefined;
  /** Sends the requests in place of the global `fetch`. */
  fetch?: (request: Request) => Promise<Response>;
}

// Refusals are thrown, so callers need not narrow away openapi-fetch's `error` case.
type Data<Result> = Result extends { data: infer Body } ? Body : never;

// Only what shapes the reply is inferred. Were all the options, a misspelt field would compile.
type Init<Route, Verb extends keyof Route, Parse, Tag> = NonNullable<
  MaybeOptionalInit<Route, Verb>
> & { parseAs?: Parse; params?: { header?: { "If-None-Match"?: Tag } } };

type Method<Verb extends HttpMethod> = <
  Path extends PathsWithMethod<paths, Verb>,
  Parse extends ParseAs = "json",
  Tag extends string | undefined = undefined,
>(
  path: Path,
  ...init: undefined extends MaybeOptionalInit<paths[Path], Verb>
    ? [Init<paths[Path], Verb, Parse, Tag>?]
    : [Init<paths[Path], Verb, Parse, Tag>]
) => Promise<{
  data:
    | Data<FetchResponse<NonNullable<paths[Path][Verb]>, { parseAs: Parse }, MediaType>>
    // Only a conditional read can be answered by a 304, which has no body.
    | (Tag extends string ? undefined : never);
  response: Response;
}>;

/** Each method takes a path of the OpenAPI description, and throws `TimeMachineError` if refused. */
export interface Client {
  readonly baseUrl: string;
  GET: Method<"get">;
  PUT: Method<"put">;
  POST: Method<"post">;
  PATCH: Method<"patch">;
  DELETE: Method<"delete">;
}

export function createClient({ baseUrl, credential, fetch: send }: ClientOptions): Client {
  // `localhost:8080` is a URL with the scheme `localhost`, and fetch's error would not say so.
  if (!/^(https?:\/\/|[./]|$)/i.test(baseUrl)) {
    throw new TypeError(`baseUrl must start with http:// or https://, or be a path: ${baseUrl}`);
  }
  const { GET, PUT, POST, PATCH, DELETE } = createFetchClient<paths>({
    baseUrl,
    async fetch(request) {
      const token = typeof credential === "function" ? await credential() : credential;
      if (token) request.headers.set("Authorization", `Bearer ${token}`);
      const response = await (send ?? fetch)(request);
      if (response.status >= 400) throw await readError(response);
      return response;
    },
  });
  return {
    baseUrl,
    GET: adapt(GET, { parseAs: "text" }),
    PUT: adapt(PUT, { bodySerializer: String, headers: { "Content-Type": "text/calendar" } }),
    POST: adapt(POST),
    PATCH: adapt(PATCH),
    DELETE: adapt(DELETE),
  } as Client;
}

type AnyInit = { params?: { path?: Record<string, unknown> } };

/**
 * Has a method check its path, and gives it defaults for iCalendar files, since openapi-fetch takes
 * every body for JSON.
 */
function adapt(method: unknown, forCalendars: object = {}): unknown {
  const call = method as (path: string, init?: object) => unknown;
  return async (path: string, init?: AnyInit) => {
    checkPath(path, init?.params?.path);
    return call(path, path.endsWith("/calendar.ics") ? { ...forCalendars, ...init } : init);
  };
}
