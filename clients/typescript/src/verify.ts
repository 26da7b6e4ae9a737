// Checks that a delivery came from the service.
import { Webhook } from "standardwebhooks";
import type { Schemas } from "./bodies.js";

/** Gives the event in `body`, which must be as it arrived, or throws `WebhookVerificationError`. */
export function verifyDelivery(
  body: string | Uint8Array,
  headers: Headers | Record<string, string | string[] | undefined>,
  secret: string,
): Schemas["WebhookEvent"] {
  const named = Symbol.iterator in headers ? Object.fromEntries(headers) : headers;
  const event = new Webhook(secret.trim()).verify(body, named as Record<string, string>);
  return event as Schemas["WebhookEvent"];
}
