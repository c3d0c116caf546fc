/* The tab's tickets: work that the server does for an owner. server/work/tickets.py is the other half.

   A ticket is followed on whatever page is open, and after a reload. Those of one line wait their turn. */
(() => {
  const { keepers, acts, beforeDrawing, storage, newId, refresh } = window.calvaria;
  const POLL = 200; // ms

  /* By a ticket's `keeper`: { given(ticket), done(ticket, outcome), failed(ticket), dismissed(ticket) }. */
  const owners = {};
  let tickets = (storage.read("tickets") ?? []).map((ticket) =>
    ticket.state === "uploading" ? { ...ticket, state: "cut", message: "The upload was cut off." } : ticket);
  const followed = new Set();

  const isActive = ({ state }) => ["uploading", "waiting", "running"].includes(state);
  const save = () => storage.write("tickets", tickets);
  const pause = (ms) => new Promise((done) => setTimeout(done, ms));

  /* A ticket has a `keeper`, an `owner`, a `panel`, a `work` and what is `given` to that. It starts `after` a time. */
  function add(fields) {
    const ticket = { name: newId(), state: "waiting", share: 0, message: "Waiting", after: 0, ...fields };
    tickets.push(ticket);
    save();
    return ticket;
  }

  /* Its work is cancelled, if it has begun. */
  function remove(test) {
    tickets = tickets.filter((ticket) => !test(ticket));
    save();
  }

  function fail(ticket, message) {
    Object.assign(ticket, { state: "failed", message });
    owners[ticket.keeper].failed?.(ticket);
    save();
  }

  async function ask(ticket) {
    const body = JSON.stringify({ work: ticket.work, given: ticket.given });
    const response = await window.calvariaFetch(`/jobs/${ticket.name}`, { method: "POST", headers: { "Content-Type": "application/json" }, body });
    return response?.ok ? response.json() : { state: "failed", message: "The server could not take this on. Please try again." };
  }

  async function follow(ticket) {
    followed.add(ticket);
    await pause(Math.max(0, ticket.after - Date.now()));
    let asked = ticket.state === "running";
    if (tickets.includes(ticket) && !asked) {
      Object.assign(ticket, { state: "running", message: "Starting", given: { ...ticket.given, ...owners[ticket.keeper].given?.(ticket) } });
      save();
    }
    while (tickets.includes(ticket) && isActive(ticket)) {
      const { state, share, message, outcome } = await ask(ticket);
      asked = state === "running";
      if (!tickets.includes(ticket)) break;
      if (state === "failed") fail(ticket, message);
      else if (state === "done") finish(ticket, outcome);
      else Object.assign(ticket, { share, message });
      if (state !== "running") followed.delete(ticket);
      refresh();
      if (state === "running") await pause(POLL);
    }
    if (asked) await window.calvariaFetch(`/jobs/${ticket.name}`, { method: "DELETE" });
    followed.delete(ticket);
  }

  function finish(ticket, outcome) {
    Object.assign(ticket, { state: outcome.refused ? "failed" : "done", message: outcome.refused || outcome.said, given: null });
    remove((one) => one === ticket && !ticket.message);
    owners[ticket.keeper].done(ticket, outcome);
  }

  beforeDrawing.push(() => {
    for (const ticket of tickets.filter(({ state }) => state === "cut")) fail(ticket, ticket.message);
    const lines = new Set();
    for (const ticket of tickets.filter(isActive)) {
      const line = `${ticket.panel} ${ticket.owner}`;
      if (!lines.has(line) && ticket.state !== "uploading" && !followed.has(ticket)) follow(ticket);
      lines.add(line);
    }
  });

  /* A ticket, for the elements of its row. */
  const described = (ticket) => ({
    key: ticket.name,
    running: isActive(ticket),
    share: ticket.share,
    step: [ticket.title, ticket.message].filter(Boolean).join(": "),
    problem: ticket.state === "failed" && ticket.message,
    said: ticket.state === "done" && ticket.message,
  });

  keepers.jobs = {
    shown: ({ dataset: { panel } }) => ({
      tickets: tickets.filter((ticket) => ticket.panel === panel && owners[ticket.keeper].isShown(ticket)).map(described),
    }),
  };

  acts.dismiss = ({ key }) => {
    const ticket = tickets.find(({ name }) => name === key);
    remove((one) => one === ticket);
    owners[ticket.keeper].dismissed?.(ticket);
  };

  window.calvaria.jobs = { owners, add, remove, fail, save, isActive, described, where: (test) => tickets.filter(test) };
})();
