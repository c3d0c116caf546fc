/* The open child's card: what its controls show and change. components/child/form.py lays it out. */
(() => {
  const { keepers, acts, beforeDrawing, all, json, jobs, records, scans, refresh } = window.calvaria;
  const { open, config } = records;

  /* What the server last said of the open child's fields. */
  function remarks() {
    const said = json(document.querySelector("[data-remarks]"), "remarks");
    return said?.id === open().id ? said : { errors: {}, queries: {}, scans: {} };
  }

  /* Each field's unit, error and query, by the names that `controls.text` gives them. */
  function marks(key, { errors, queries } = remarks(), units = config().units[open().facts.units]) {
    const named = (prefix, texts) => Object.entries(texts ?? {}).map(([name, text]) => [`${prefix} ${name}`, text]);
    const invalid = named("invalid", errors[key]).map(([name]) => [name, "true"]);
    return Object.fromEntries([...named("unit", units), ...named("error", errors[key]), ...named("query", queries[key]), ...invalid]);
  }

  const titleOf = ({ facts, number }, among = []) => facts.label.trim() || (among.length > 1 ? `Unnamed child ${number}` : "Unnamed child");
  const isBusy = ({ id }) => jobs.where(({ owner }) => owner === id).length > 0;
  const stepName = ({ list }) => (list ? `the removal of a ${list.slice(0, -1)}` : "the change to a scan");

  keepers.record = {
    mark: () => open().id,
    snapshot: () => records.snapshot(open()),
    shown() {
      const [record, every] = [open(), records.list()];
      const { reference } = record.facts;
      const busy = every.slice(1).filter(isBusy).map((one) => titleOf(one, every));
      return {
        ...marks("record"),
        title: titleOf(record, every),
        children: every.toSorted((a, b) => a.number - b.number).map((one) => ({ key: one.id, title: titleOf(one, every) })),
        several: every.length > 1,
        closable: !record.disposable,
        elsewhere: busy.length ? `Scans are still being measured for ${busy.join(" and ")}, and will join that record.` : "",
        undo: record.undo.length && `Undo ${stepName(record.undo.at(-1))}`,
        redo: record.redo.length && `Redo ${stepName(record.redo.at(-1))}`,
        whose: scans.isMeasured(record) ? "the next child's" : "this child's",
        askable: !(reference in config().lasting),
      };
    },
    get(name) {
      const { id, facts } = open();
      if (name === "open") return id;
      if (name === "usual") return window.calvaria.preferences().reference === facts.reference;
      return name === "sex" ? facts.sex || remarks().sex : facts[name];
    },
    set(name, _key, value) {
      const record = open();
      if (name === "open") return void records.show(value);
      if (name === "usual") return records.prefer({ reference: value ? record.facts.reference : config().blank.case.reference });
      if (name === "units") return records.prefer({ units: value }), records.restate(record, value);
      if (name === "reference" && config().lasting[value]) records.prefer({ reference: value });
      records.edit(record, ({ facts }) => (facts[name] = value));
    },
  };

  keepers.view = {
    shown: () => open().view,
    get: (name) => open().view[name],
    set: (name, _key, value) => ((open().view[name] = value), records.save(open())),
  };

  const rowAt = (list, key) => open()[list].find((row) => row.key === key);

  keepers.visits = {
    shown() {
      const [said, units] = [remarks(), config().units[open().facts.units]];
      return { rows: open().visits.map(({ key, cells }, at) => ({ key, cells, ...marks(key, said, units), title: `Visit ${at + 1}`, remove: `Remove visit ${at + 1}` })) };
    },
    get: (name, key) => rowAt("visits", key).cells[name],
    set: (name, key, value) => records.edit(open(), () => Object.assign(rowAt("visits", key), { filler: false }).cells[name] = value),
  };

  const doubtsAbout = ({ key, cells }) =>
    Object.fromEntries(Object.entries(remarks().scans[key]?.doubts ?? {}).filter(([name]) => !cells.confirmed.includes(name)));

  function scanRow(row, at) {
    const { kind, hint } = remarks().scans[row.key] ?? {};
    const doubts = Object.values(doubtsAbout(row));
    const [ticket, ...waiting] = scans.ticketsOf(row);
    return {
      ...marks(row.key),
      ...(ticket && jobs.described({ ...ticket, title: waiting.length && `${waiting.length + 1} changes` })),
      key: row.key,
      controls: [row.cells.when, scans.optionOf(row, "unit"), scans.optionOf(row, "bone")],
      name: [kind, row.cells.name].filter(Boolean).join(": "),
      hint: hint ?? "Date or age",
      doubt: doubts.length && `Is this the same child? ${doubts.join(" ")}`,
      problem: row.problem,
      dated: !row.several || row.problem,
      options: row.file?.drop?.upload && row.file.mesh && !row.cells.simulated,
      when: `When scan ${at + 1} was taken`,
      remove: `${row.cells.data || row.problem ? "Remove" : "Cancel"} scan ${at + 1}`,
    };
  }

  keepers.scans = {
    shown: () => ({ rows: open().scans.map(scanRow) }),
    get: (name, key) => (name === "when" ? rowAt("scans", key).cells.when : scans.optionOf(rowAt("scans", key), name)),
    set: (name, key, value, typing) => records.edit(open(), (record) => {
      const row = rowAt("scans", key);
      if (name !== "when") return scans.setOption(record, row, name, value);
      row.cells.when = value;
      scans.retry(record, row, typing);
    }),
  };

  /* A fold opens for a child who has something in it, and closes for the next who has not. */
  const folded = new WeakMap();
  beforeDrawing.push(() => {
    const { id, facts } = open();
    for (const fold of all("[data-keep=record] details[data-holds]").filter((one) => folded.get(one) !== id)) {
      fold.open = json(fold, "holds").some((name) => facts[name]);
      folded.set(fold, id);
    }
  });

  Object.assign(acts, {
    "new-child": () => records.show(records.blank().id),
    "sample-child": ({ record }) => records.add(record, true),
    "close-child"() {
      const { id } = open();
      records.show(records.blank().id);
      records.close(id);
    },
    undo: records.undo,
    redo: records.redo,
    "remove-visit": ({ key }) => records.perform(open(), { kind: "remove", list: "visits", key }),
    /* It answers the doubts on show, and no later one. */
    "confirm-scan"({ key }) {
      const row = rowAt("scans", key);
      records.perform(open(), { kind: "patch", key, cells: { confirmed: [...row.cells.confirmed, ...Object.keys(doubtsAbout(row))] } });
    },
    "add-visit"() {
      open().visits.push(records.blankVisit());
      records.save(open());
      refresh();
      document.querySelector(".visit:last-child input").focus();
    },
  });
})();
