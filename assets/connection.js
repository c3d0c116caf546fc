/* When the server drops a request, say so, wait until it answers again, and ask once more. */
(() => {
  const plainFetch = window.fetch.bind(window);
  const [newest, unanswered] = [new Map(), new Set()];
  let recovery;

  const say = (text) => window.dash_clientside.set_props("connection", { children: text });
  const gone = (response) => !response || [502, 503, 504].includes(response.status);
  const attempt = (...request) => plainFetch(...request).catch(() => null);

  async function recover() {
    say("The server is not answering. What you entered is kept, and the page will go on when it is back.");
    do await new Promise((done) => setTimeout(done, 1000));
    while (gone(await attempt("/health")));
    say("");
    recovery = null;
  }

  async function persistently(address, options, isWanted = () => true) {
    const response = recovery ? null : await attempt(address, options);
    if (!gone(response)) return response;
    await (recovery ??= recover());
    return isWanted() ? attempt(address, options) : null;
  }
  window.calvariaFetch = persistently;

  /* While a callback's last request has got no answer, no result is shown: it would be an earlier one. */
  function note(outputs, answered) {
    if (!answered) {
      unanswered.add(outputs);
      say("The server could not answer this. What you entered is kept. Reload the page to try again.");
    } else if (unanswered.delete(outputs) && !unanswered.size) say("");
    document.body.classList.toggle("unanswered", unanswered.size > 0);
  }

  window.fetch = async (address, options) => {
    if (!String(address).includes("_dash-update-component")) return plainFetch(address, options);
    const outputs = options.body.slice(0, options.body.indexOf('"inputs":'));
    const turn = {};
    newest.set(outputs, turn);
    const response = await persistently(address, options, () => newest.get(outputs) === turn);
    if (newest.get(outputs) === turn) note(outputs, response?.ok);
    return response?.ok ? response : new Response(null, { status: 204 });
  };
})();
