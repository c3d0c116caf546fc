/* A record's scans, from the drop until they are measured, and when they are measured again.

   A scan has its row from the moment that it is dropped. Each ticket names that row and its record, so the result
   lands there whichever child is open by then. server/work/scan.py does the work. */
(() => {
  const { TYPING_PAUSE, acts, receivers, newId, jobs, records } = window.calvaria;

  const rowOf = ({ owner, row }) => records.get(owner).scans.find(({ key }) => key === row);
  const ticketsOf = (row) => jobs.where((ticket) => ticket.row === row.key);
  const blankRow = (name, file) => ({ key: newId(), cells: { when: "", data: "", name }, file: { ...records.config().file, ...file } });

  /* What is `given` may hold a `change` of the row's options, or a landmark's `move`. */
  function measure(record, row, given = {}, after = 0) {
    row.problem = "";
    records.save(record);
    return jobs.add({ keeper: "scans", owner: record.id, panel: "scans", row: row.key, work: records.config().work, given, after });
  }

  const again = (record, { key }, given) => records.perform(record, { kind: "order", key, given });

  Object.assign(records.steps, {
    /* Measuring a scan again is a step from the moment that it is asked for, so Undo can cancel it. */
    order(record, { key, given }) {
      const ticket = measure(record, record.scans.find((one) => one.key === key), given);
      return { kind: "cancel", key, ticket: ticket.name };
    },
    cancel(_record, { key, ticket: name }) {
      const [{ given: { change, move } }] = jobs.where((ticket) => ticket.name === name);
      jobs.remove((ticket) => ticket.name === name);
      return { kind: "order", key, given: { change, move } };
    },
    /* A scan that is another child's leaves for a record of its own. */
    part(record, { key }) {
      const [{ at, row }, other] = [records.steps.remove(record, { list: "scans", key }), records.blank()];
      records.edit(other, ({ scans }) => scans.push(row));
      return { kind: "rejoin", key, at, other: other.id };
    },
    /* It comes back if it is still there. A record that holds nothing else is closed. */
    rejoin(record, { key, at, other: id }) {
      const other = records.get(id);
      if (!other?.scans.some((row) => row.key === key)) return void (record.undo = record.undo.filter((step) => step.key !== key));
      records.steps.restore(record, { list: "scans", key, at, row: records.steps.remove(other, { list: "scans", key }).row });
      for (const list of ["undo", "redo"]) other[list] = other[list].filter((step) => step.key !== key);
      if (isNamed(other) || isMeasured(other)) records.save(other);
      else records.close(id);
      return { kind: "part", key };
    },
  });

  /* A scan that was refused is tried again. What is told while it is being tried counts if that fails. */
  function retry(record, row, typing) {
    if (row.cells.data || !row.file.drop?.upload) return;
    if (ticketsOf(row).some(({ state }) => state === "running")) return void (row.told = true);
    jobs.remove((ticket) => ticket.row === row.key);
    measure(record, row, {}, typing ? Date.now() + 2 * TYPING_PAUSE : 0);
  }

  /* Sets the unit, or that it is bone. */
  function setOption(record, row, name, value) {
    if (row.cells.data) return again(record, row, { change: { [name]: value, landmarks: {} } });
    row.file[name] = value;
    jobs.remove((ticket) => ticket.row === row.key && ticket.state !== "uploading");
    retry(record, row);
  }

  /* As it will be once the scan's tickets are done. */
  const optionOf = (row, name) => ticketsOf(row).reduce((value, { given }) => given?.change?.[name] ?? value, row.file?.[name]);

  jobs.owners.scans = {
    given(ticket) {
      const [row, record] = [rowOf(ticket), records.snapshot(records.get(ticket.owner))];
      const others = record.case.scans.length - Boolean(row.cells.data);
      row.told = false;
      return { file: { ...row.file, ...ticket.given?.change }, name: row.cells.name, when: row.cells.when, child: { ...record.case, scans: [] }, others };
    },
    failed(ticket) {
      const [record, row] = [records.get(ticket.owner), rowOf(ticket)];
      records.cancel(record, (one) => one === ticket);
      row.problem = `${ticket.message}${row.file?.drop?.upload || row.file?.sample ? "" : " Give the file with “Add scans to this child”."}`;
      if (row.told) retry(record, row);
      records.save(record);
    },
    done(ticket, { scans }) {
      const [record, row] = [records.get(ticket.owner), rowOf(ticket)];
      if (row.cells.data) {
        const [{ file, cells: { data, moved } }] = scans;
        const back = records.steps.patch(record, { key: row.key, file, cells: { data, moved } });
        record.undo = record.undo.map((step) => (step.ticket === ticket.name ? back : step));
        return records.save(record);
      }
      const rows = scans.map((found, at) => ({ ...found, key: at ? newId() : row.key }));
      if (rows.length === 1) rows[0].cells.when ||= row.cells.when;
      record.scans.splice(record.scans.indexOf(row), 1, ...rows);
      records.save(record);
    },
  };

  const isNamed = ({ facts }) => facts.label || facts.sex || facts.birth_date;
  const isMeasured = ({ visits, scans }) =>
    scans.some((row) => row.cells.data || !row.problem) || visits.some(({ cells: { when, ...values } }) => Object.values(values).some(Boolean));

  /* With `next`, a child who has measurements is left for a new one. The drop zone says which it will be. */
  receivers.scans = ({ next }, drop, tops) => {
    const record = next && isMeasured(records.open()) ? records.show(records.blank().id) : records.open();
    const row = { ...blankRow(drop.title), several: tops.length > 1 };
    records.edit(record, ({ scans }) => scans.push(row));
    return [measure(record, row), (whole) => ((row.file.drop = whole), records.save(record))];
  };

  acts["sample-scans"] = ({ sample, record: given }) => {
    const [record, row] = [records.add(given, true), { ...blankRow(sample, { sample }), several: true }];
    record.scans.push(row);
    measure(record, row);
  };

  /* `scan` and `seen` say which scan was on show, and as which job measured it. */
  acts["move-landmark"] = ({ scan, seen, key, ...how }) => {
    const record = records.open();
    const [row, name] = [record.scans.find((one) => one.key === scan), record.view.landmark];
    if (!row || !name) return;
    const last = ticketsOf(row).at(-1);
    const waiting = last?.state === "waiting" && last.given.move?.name === name && last.given.move.by;
    if (waiting && how.by) last.given.move.by = waiting.map((mm, axis) => mm + how.by[axis]);
    else again(record, row, { move: { name, seen, ...how } });
    jobs.save();
  };
  acts["reset-landmarks"] = ({ scan }) => {
    const row = records.open().scans.find((one) => one.key === scan);
    if (row) again(records.open(), row, { change: { landmarks: {} } });
  };

  acts["remove-scan"] = ({ key }) => {
    const record = records.open();
    if (record.scans.find((row) => row.key === key).cells.data) return records.perform(record, { kind: "remove", list: "scans", key });
    jobs.remove((ticket) => ticket.row === key);
    record.scans = record.scans.filter((row) => row.key !== key);
    records.save(record);
  };

  acts["part-scan"] = ({ key }) => records.perform(records.open(), { kind: "part", key });

  window.calvaria.scans = { retry, setOption, optionOf, ticketsOf, isMeasured };
})();
