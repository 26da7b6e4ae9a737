// Checks that a delivery came from the service.
import { Webhook } from "standardwebhooks";
import type { Schemas } from "./bodies.js";

/** Gives the event in `body`, which must be as it arrived, or throws `WebhookVerificationError`. */
export function verifyDelivery(
  body: string | Uint8Array,
  headers: Headers | Record<string, string | string[] | undefined>,
  secret: string,
): Schemas["WebhookEvent"] {
  if (!secret) throw new TypeError("the webhook's secret is missing");
  if (typeof body !== "string" && !ArrayBuffer.isView(body)) {
    throw new TypeError(
      "the body must be as it arrived; in Express, use express.raw for this route",
    );
  }
  const named = Symbol.iterator in headers ? Object.fromEntries(headers) : headers;
  const event = new Webhook(secret.trim()).verify(body, named as Record<string, string>);
  return event as Schemas["WebhookEvent"];
}
