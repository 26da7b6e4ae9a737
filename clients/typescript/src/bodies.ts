// Names the API's bodies.
import type { components } from "./schema.js";

type Generated = components["schemas"];

/** The API's bodies by name, such as `Schemas["Now"]`. */
export type Schemas = Omit<Generated, "Problem"> & {
  // The spec has a string, for clients that throw on a new code. TypeScript checks none at run time.
  Problem: Omit<Generated["Problem"], "code"> & { code: Generated["ProblemCode"] };
};
