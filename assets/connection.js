/* When the server drops a callback, say so, wait until it answers again, and ask once more. */
(() => {
  const plainFetch = window.fetch.bind(window);
  const newest = new Map();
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

  window.fetch = async (address, options) => {
    if (!String(address).includes("_dash-update-component")) return plainFetch(address, options);
    const outputs = options.body.slice(0, options.body.indexOf('"inputs":'));
    const turn = {};
    newest.set(outputs, turn);
    let response = recovery ? null : await attempt(address, options);
    if (!gone(response)) return response;
    await (recovery ??= recover());
    if (newest.get(outputs) === turn) response = await attempt(address, options);
    if (!gone(response)) return response;
    if (newest.get(outputs) === turn) say("The server stopped while it worked on this. Reload the page to try again.");
    return new Response(null, { status: 204 });
  };
})();
