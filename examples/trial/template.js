// The trial's plan: how long it lasts, and which e-mail goes out when on the user's wall clock.

// Two hours after they get up, and not at all if an outage lasts into their evening.
const morning = { time: "09:00", follows: "wake+2h", openUntil: "21:00" };

/** @type {import("timemachine-client").Schemas["TemplateInput"]} */
export const template = {
  title: "Free trial",
  days: 30,
  schedule: [
    { id: "tips", day: 3, ...morning, title: "Three tips to get started" },
    { id: "summary", day: 7, everyDays: 7, time: "18:00", openFor: "P1D", title: "Your week" },
    // These count from the last day, so they move if a trial is extended.
    { id: "last-call", fromEnd: -1, ...morning, title: "Your trial ends tomorrow" },
    // This one has no window, since it is worth sending late.
    { id: "ended", fromEnd: 1, time: "09:00", follows: "wake+2h", title: "Your trial has ended" },
  ],
};
