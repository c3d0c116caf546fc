/* A record's scans, from the drop until they are measured, and when they are measured again.

   A scan has its row from the moment that it is dropped. Each ticket names that row and its record, so the result
   lands there whichever child is open by then. server/work/scan.py does the work. */
(() => {
  const { TYPING_PAUSE, acts, receivers, newId, jobs, records } = window.calvaria;

  const rowOf = ({ owner, row }) => records.get(owner).scans.find(({ key }) => key === row);
  const ticketsOf = (row) => jobs.where((ticket) => ticket.row === row.key);
  const blankRow = (name, file) => ({ key: newId(), cells: { when: "", data: "", name }, file: { ...records.config().file, ...file } });

  /* `change` holds the options that differ from the row's, and `move` is a landmark's. */
  function measure(record, row, given = {}, after = 0) {
    row.problem = "";
    records.save(record);
    return jobs.add({ keeper: "scans", owner: record.id, panel: "scans", row: row.key, work: records.config().work, given, after });
  }

  /* A scan that was refused is tried again. What is told while it is being tried counts if that fails. */
  function retry(record, row, typing) {
    if (row.cells.data || !row.file.drop?.upload) return;
    if (ticketsOf(row).some(({ state }) => state === "running")) return void (row.told = true);
    jobs.remove((ticket) => ticket.row === row.key);
    measure(record, row, {}, typing ? Date.now() + 2 * TYPING_PAUSE : 0);
  }

  /* Sets the unit, or that it is bone. */
  function setOption(record, row, name, value) {
    if (row.cells.data) return void measure(record, row, { change: { [name]: value, landmarks: {} } });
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
      jobs.remove((one) => one === ticket);
      row.problem = ticket.message;
      if (row.told) retry(record, row);
      records.save(record);
    },
    done(ticket, { scans }) {
      const [record, row] = [records.get(ticket.owner), rowOf(ticket)];
      if (row.cells.data) {
        const [{ file, cells: { data, moved } }] = scans;
        return records.perform(record, { list: "scans", key: row.key, patch: { file, cells: { data, moved } } });
      }
      const rows = scans.map((found, at) => ({ ...found, key: at ? newId() : row.key }));
      if (rows.length === 1) rows[0].cells.when ||= row.cells.when;
      record.scans.splice(record.scans.indexOf(row), 1, ...rows);
      records.save(record);
    },
  };

  const isMeasured = ({ visits, scans }) =>
    scans.some((row) => row.cells.data || !row.problem) || visits.some(({ cells: { when, ...values } }) => Object.values(values).some(Boolean));

  /* With `next`, a child who has measurements is left for a new one. */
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
    else measure(record, row, { move: { name, seen, ...how } });
    jobs.save();
  };
  acts["reset-landmarks"] = ({ scan }) => {
    const row = records.open().scans.find((one) => one.key === scan);
    if (row) measure(records.open(), row, { change: { landmarks: {} } });
  };

  acts["remove-scan"] = ({ key }) => {
    const record = records.open();
    if (record.scans.find((row) => row.key === key).cells.data) return records.perform(record, { list: "scans", key });
    jobs.remove((ticket) => ticket.row === key);
    record.scans = record.scans.filter((row) => row.key !== key);
    records.save(record);
  };

  /* The two answers to a scan that may be another child's. */
  acts["confirm-scan"] = ({ key }) => records.perform(records.open(), {
    list: "scans", key, patch: { file: records.open().scans.find((row) => row.key === key).file, cells: { confirmed: true } },
  });
  acts["part-scan"] = ({ key }) => {
    const record = records.open();
    const row = record.scans.find((one) => one.key === key);
    jobs.remove((ticket) => ticket.row === key);
    records.edit(records.blank(), ({ scans }) => scans.push(row));
    records.edit(record, () => {
      for (const list of ["scans", "undo", "redo"]) record[list] = record[list].filter((one) => one.key !== key);
    });
  };

  window.calvaria.scans = { retry, setOption, optionOf, ticketsOf };
})();
