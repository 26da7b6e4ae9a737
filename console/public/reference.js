// Lets "Execute" in the API's reference show an event stream. That page waits for a reply to end, and a
// stream never does, so it is given the first event.

const fetchWhole = window.fetch;

window.fetch = async (...request) => {
  const response = await fetchWhole(...request);
  if (!response.body || !response.headers.get("Content-Type")?.startsWith("text/event-stream"))
    return response;
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let text = "";
  while (!/^data:.*\n\n/m.test(text)) {
    const { done, value } = await reader.read();
    if (done) break;
    text += value;
  }
  await reader.cancel();
  return new Response(`${text}: The stream goes on. This page shows only its first event.\n`, response);
};
