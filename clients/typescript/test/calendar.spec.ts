// Recurring entries and iCalendar files, through the client.
import { expect, test } from "@playwright/test";
import { admin, newUser } from "./support/shared.js";

const TIMELINE = "/v1/users/{userId}/timelines/{refType}";

// New York's clocks go forward on 14 March 2027, and the 13th is left out.
const diary = {
  id: "diary",
  title: "일기",
  at: "2027-03-12 21:00",
  timeZone: "America/New_York",
  rrule: "FREQ=DAILY;COUNT=3",
  exdates: ["2027-03-13"],
};
const occurrences = ["2027-03-13T02:00:00.000Z", "2027-03-15T01:00:00.000Z"].map((at) => ({
  id: "diary",
  title: "일기",
  at,
  recurrenceId: at,
}));
const query = { from: "2027-03-01", to: "2027-04-01" };

test("a recurring entry is listed as its occurrences", async () => {
  const { userId } = newUser();
  const path = { userId, refType: "habits" };
  await admin.PUT(TIMELINE, { params: { path }, body: { entries: [diary] } });
  const entries = await admin.GET(`${TIMELINE}/entries`, { params: { path, query } });
  expect(entries.data.items).toMatchObject(occurrences);
  const due = await admin.GET("/v1/users/{userId}/due", { params: { path: { userId }, query } });
  expect(due.data.items).toMatchObject(occurrences);
});

test("an exported calendar imports as the same occurrences", async () => {
  const params = { path: { userId: newUser().userId, refType: "habits" } };
  await admin.PUT(TIMELINE, { params, body: { entries: [diary] } });
  const { data: file } = await admin.GET(`${TIMELINE}/calendar.ics`, { params });
  expect(file).toMatch(/^BEGIN:VCALENDAR\r\n/);

  const path = { userId: newUser().userId, refType: "copy" };
  const imported = await admin.PUT(`${TIMELINE}/calendar.ics`, { params: { path }, body: file });
  expect(imported.data.refType).toBe("copy");
  const { data } = await admin.GET(`${TIMELINE}/entries`, { params: { path, query } });
  expect(data.items).toMatchObject(occurrences);
});
