// The package's public names.
export { type Client, type ClientOptions, createClient, type Schemas } from "./client.js";
export { type Clock, type ClockOptions, connectClock } from "./clock.js";
export { TimeMachineError } from "./error.js";
