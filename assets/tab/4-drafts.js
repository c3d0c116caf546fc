/* The choices that belong to a file, a model or a page. server/work/drafts.py has their fields.

   Each slot shows one draft. A slot `within` a menu has a draft for each reference of that menu. A new file
   starts a new draft, and what was chosen while there was no file goes to the first one. */
(() => {
  const { TYPING_PAUSE, keepers, acts, beforeDrawing, storage, newId, all, json, jobs } = window.calvaria;

  /* By slot and reference: an id, and the fields that the user or a job has set. */
  const drafts = storage.read("drafts") ?? {};
  /* Those on the page, by name. */
  let slots = {};
  const mounted = new WeakSet();

  const save = () => storage.write("drafts", drafts);
  const scopeOf = (slot) => (slots[slot].within ? snapshot(slots[slot].within).reference : "");
  const placeOf = (slot) => `${slot} ${scopeOf(slot)}`;
  const own = (slot) => (drafts[placeOf(slot)] ??= { id: newId() });

  function snapshot(slot) {
    const { blank, preferred } = slots[slot];
    const draft = { ...blank, ...(preferred && { reference: window.calvaria.preferences().reference }), ...own(slot), of: scopeOf(slot) };
    return { ...draft, mark: `${draft.id} ${draft.reference ?? ""}` }; // an answer is for one reference too
  }

  /* A field that is an object gains entries. Any other is replaced. */
  function change(draft, values) {
    for (const [name, value] of Object.entries(values))
      draft[name] = value && typeof value === "object" ? { ...draft[name], ...value } : value;
    save();
  }

  function clear(slot) {
    const { id } = own(slot);
    jobs.remove(({ owner }) => owner === id);
    drafts[placeOf(slot)] = { id: newId() };
    save();
  }

  /* The draft for a file that has just been given. */
  function renew(slot) {
    if (own(slot).drop || own(slot).sample) clear(slot);
    return own(slot);
  }

  /* Gives a ticket for work, with a snapshot of each draft that the work takes. */
  function start({ work, panel, takes, owner, clears }, given = {}, after = 0) {
    const id = owner ? own(owner).id : "";
    const snapshots = Object.fromEntries(Object.entries(takes).map(([name, slot]) => [name, snapshot(slot)]));
    jobs.remove((ticket) => ticket.panel === panel && ticket.owner === id && !jobs.isActive(ticket));
    if (clears) change(own(clears), { reference: "" });
    save();
    return jobs.add({ keeper: "drafts", owner: id, panel, work, after, given: { ...given, ...snapshots } });
  }

  /* A slot that `runs` work does so for each file, and again when a field that the work reads is changed. */
  function run(slot, after = 0) {
    const draft = own(slot);
    jobs.remove(({ owner, state }) => owner === draft.id && state !== "uploading");
    change(draft, { result: "" });
    if (draft.drop?.upload || draft.sample) start(slots[slot].runs, {}, after);
  }

  const keeper = (slot) => ({
    mark: () => snapshot(slot).mark,
    snapshot: () => snapshot(slot),
    shown: () => ({ ...snapshot(slot), file: own(slot).drop?.title ?? (own(slot).sample ? "the simulated sample" : "") }),
    get: (name, key) => (key === undefined ? snapshot(slot)[name] : snapshot(slot)[name][key]),
    set(name, key, value, typing) {
      change(own(slot), { [name]: key === undefined || key === null ? value : { [key]: value } });
      if (slots[slot].reads.includes(name)) run(slot, typing ? Date.now() + 2 * TYPING_PAUSE : 0);
    },
  });

  beforeDrawing.unshift(() => {
    const elements = all("[data-draft]");
    for (const slot of Object.keys(slots)) delete keepers[slot];
    slots = Object.fromEntries(elements.map((element) => [json(element, "draft").slot, json(element, "draft")]));
    for (const [slot, config] of Object.entries(slots)) {
      keepers[slot] = keeper(slot);
      if (config.linked && !mounted.has(config)) {
        change(own(slot), { reference: config.linked });
        history.replaceState(history.state, "", location.pathname); // or a reload would choose it again
      }
      mounted.add(config);
    }
    // A file that arrived while its page was closed is worked on when that opens.
    for (const slot of Object.keys(slots).filter((one) => own(one).arrived)) {
      change(own(slot), { arrived: false });
      if (slots[slot].runs) run(slot);
    }
  });

  const withId = (id) => Object.values(drafts).find((draft) => draft.id === id);
  const slotOf = (id) => Object.keys(slots).find((slot) => own(slot).id === id);

  jobs.owners.drafts = {
    isShown: ({ owner }) => !owner || slotOf(owner),
    done(_ticket, { changes, record, page }) {
      for (const [id, values] of Object.entries(changes)) if (withId(id)) change(withId(id), values);
      if (record) document.activeElement?.blur(); // or the next keys would go to the child who is opened
      if (record) window.calvaria.records.add(record);
      if (page) window.dash_clientside.set_props("destination", { href: `${page}?${newId().slice(0, 4)}` }); // a new value each time
    },
    /* A file whose upload or whose own work is given up is no longer on show. */
    dismissed({ owner, ofFile, work }) {
      const slot = slotOf(owner);
      if (slot && (ofFile || work === slots[slot].runs?.work) && !own(slot).result) clear(slot);
    },
  };

  /* Each gives the ticket of an upload that is starting, and what is to be done with the files once they are there. */
  window.calvaria.receivers.draft = ({ slot, panel }, drop) => {
    const draft = renew(slot);
    change(draft, { drop });
    jobs.remove((ticket) => ticket.panel === panel && ticket.owner === draft.id);
    const ticket = jobs.add({ keeper: "drafts", owner: draft.id, panel, ofFile: true });
    return [ticket, (whole) => {
      jobs.remove((one) => one === ticket);
      change(draft, { drop: whole, arrived: true });
    }];
  };
  window.calvaria.receivers.work = ({ order }) => {
    const ticket = start(order);
    return [ticket, (drop) => Object.assign(ticket.given, { drop })];
  };

  acts.start = ({ order, ...given }) => start(order, given);
  acts.choose = ({ slot, name, key, value }) => keepers[slot].set(name, key, value);
  acts.clear = ({ slot }) => clear(slot);
  acts.sample = ({ slot }) => change(renew(slot), { sample: true, arrived: true });
})();
