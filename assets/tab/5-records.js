/* The children's records in this tab, and every rule for changing one. server/work/records.py has their fields.

   A record is { id, facts, view, visits, scans, undo, redo }. A row of its lists is { key, cells }, and a scan's also
   has its `file` on the server. A record is `disposable` until the user has put something of their own in it. */
(() => {
  const { storage, newId, json, jobs } = window.calvaria;
  const KEPT_STEPS = 30;
  const STORED_SCANS = 600_000; // characters of scans that a record's steps may take of the tab's storage

  const config = () => json(document.querySelector("[data-records]"), "records");
  /* The ids, the open one first and then as they were last open. */
  let order = storage.read("records") ?? [];
  const records = new Map(order.map((id) => [id, storage.read(id)]).filter(([, record]) => record));
  order = [...records.keys()];

  /* The latest steps that fit. The others last until a reload. */
  function fitting(list) {
    let room = STORED_SCANS;
    return list.slice(list.findLastIndex((step) => (room -= (step.row ?? step).cells?.data?.length ?? 0) < 0) + 1);
  }

  function save(record) {
    storage.write(record.id, { ...record, undo: fitting(record.undo), redo: fitting(record.redo) });
    storage.write("records", order);
  }

  /* All that outlasts a child: the units, and a reference for children in general. */
  const preferences = () => ({ units: config().blank.case.units, reference: config().blank.case.reference, ...storage.read("preferences", localStorage) });
  const prefer = (values) => storage.write("preferences", { ...preferences(), ...values }, localStorage);

  /* A bare number gains the unit that it was typed in, so that no value changes. */
  function restate(record, units) {
    if (units === record.facts.units) return;
    const [from, to] = [config().units[record.facts.units], config().units[units]];
    const rows = [...record.visits, ...[...record.undo, ...record.redo].map((step) => step.row).filter(Boolean)];
    for (const cells of [record.facts, ...rows.map((row) => row.cells)])
      for (const name of Object.keys(from).filter((one) => cells[one] && from[one] !== to[one])) {
        const [, number, unit] = cells[name].trim().match(/^([^\p{L}"'′″]*\p{N}[^\p{L}"'′″]*?)(?: (\p{L}+))?$/u) ?? [];
        if (number && (!unit || unit === to[name])) cells[name] = unit ? number : `${number} ${from[name]}`;
      }
    record.facts.units = units;
    save(record);
  }

  const blankVisit = () => ({ key: newId(), cells: { ...config().blank.case.visits[0] } });

  /* A new record from a `Record` of the server's. It goes behind the open one. */
  function create({ case: { visits, scans, ...facts }, view }, disposable = false) {
    const rows = (list) => list.map((cells) => ({ key: newId(), cells: { ...cells } }));
    const number = 1 + Math.max(0, ...[...records.values()].map((one) => one.number));
    const record = { id: newId(), number, facts, view: { ...view }, visits: rows(visits), scans: rows(scans), undo: [], redo: [], disposable };
    if (!visits.length) record.visits.push(blankVisit());
    records.set(record.id, record);
    order.splice(1, 0, record.id);
    save(record);
    return record;
  }

  function blank() {
    const { blank: fresh } = config();
    return create({ ...fresh, case: { ...fresh.case, ...preferences() } }, true);
  }

  function close(id) {
    jobs.remove(({ owner }) => owner === id);
    records.delete(id);
    order = order.filter((one) => one !== id);
    storage.write(id, null);
    storage.write("records", order);
  }

  function show(id) {
    const left = records.get(order[0]);
    order = [id, ...order.filter((one) => one !== id)];
    if (left.disposable && left.id !== id) close(left.id);
    restate(records.get(id), preferences().units);
    save(records.get(id));
    return records.get(id);
  }

  function open() {
    if (!order.length) show((config().first && !storage.read("records") ? create(config().first, true) : blank()).id);
    return records.get(order[0]);
  }

  function edit(record, change) {
    change(record);
    record.disposable = false;
    save(record);
  }

  /* By its `kind`: a function that carries out a step on a record, and gives the step that takes it back. */
  const steps = {
    remove(record, { list, key }) {
      const at = record[list].findIndex((one) => one.key === key);
      const [row] = record[list].splice(at, 1);
      cancel(record, (ticket) => ticket.row === key);
      if (!record.visits.length) record.visits.push({ ...blankVisit(), filler: true });
      return { kind: "restore", list, key, at, row: { ...row, filler: false } };
    },
    restore(record, { list, key, at, row }) {
      record[list] = record[list].toSpliced(at, 0, row).filter((one) => !one.filler);
      return { kind: "remove", list, key };
    },
    /* Changes some of a scan's `cells`, and perhaps its `file`. */
    patch(record, { key, cells, file }) {
      const row = record.scans.find((one) => one.key === key);
      const before = Object.fromEntries(Object.keys(cells).map((name) => [name, row.cells[name]]));
      const back = { kind: "patch", key, cells: before, file: file && row.file };
      Object.assign(row, { file: file ?? row.file, cells: { ...row.cells, ...cells }, problem: "" });
      return back;
    },
  };

  /* Cancels tickets, and forgets the steps that would have cancelled them. */
  function cancel(record, test) {
    const names = jobs.where(test).map(({ name }) => name);
    jobs.remove(test);
    record.undo = record.undo.filter(({ ticket }) => !names.includes(ticket));
  }

  /* Undo is for what takes something away. Each step touches its own row alone, so nothing entered since is lost. */
  const perform = (record, step) => edit(record, () => {
    const back = steps[step.kind](record, step);
    Object.assign(record, { undo: [...record.undo, back].slice(-KEPT_STEPS), redo: [] });
  });
  const travel = (from, to) => open()[from].length && edit(open(), (record) => {
    const step = record[from].pop();
    const back = steps[step.kind](record, step);
    if (back) record[to].push(back);
  });

  /* For the server. A scan that is not yet measured is no part of it. */
  function snapshot(record) {
    const scans = record.scans.filter((row) => row.cells.data);
    const [cells, keys] = [(rows) => rows.map((row) => row.cells), (rows) => rows.map((row) => row.key)];
    return {
      id: record.id,
      mark: record.id,
      case: { ...record.facts, visits: cells(record.visits), scans: cells(scans) },
      view: record.view,
      visit_keys: keys(record.visits),
      scan_keys: keys(scans),
      files: scans.map((row) => row.file ?? null),
    };
  }

  window.calvaria.preferences = preferences;
  window.calvaria.records = {
    config, open, show, close, save, edit, steps, perform, cancel, snapshot, restate, prefer, blank, blankVisit,
    get: (id) => records.get(id),
    list: () => order.map((id) => records.get(id)),
    add: (given, disposable) => (open(), show(create(given, disposable).id)),
    undo: () => travel("undo", "redo"),
    redo: () => travel("redo", "undo"),
  };
})();
