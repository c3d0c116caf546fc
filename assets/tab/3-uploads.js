/* Files stream to the server, with progress. components/transfer.py is the other half.

   Who they belong to is settled as they are dropped, and not when they have arrived. */
(() => {
  const { acts, json, jobs, refresh } = window.calvaria;

  /* By a zone's `to`: a function of the zone and the drop, which gives a ticket and takes the whole drop later. */
  const receivers = {};

  function put(address, file, name, onProgress) {
    return new Promise((resolve, reject) => {
      const request = new XMLHttpRequest();
      request.open("PUT", address);
      request.setRequestHeader("X-File-Name", encodeURIComponent(name));
      request.upload.onprogress = (event) => onProgress(event.loaded) || request.abort();
      request.onload = () => (request.status === 200 ? resolve() : reject(Error(request.responseText)));
      request.onerror = request.onabort = () => reject(Error("The upload was cut off."));
      request.send(file);
    });
  }

  /* Numbers in place of a patient's folders and files, in the same order and with the same endings. */
  function numbered(files) {
    const folders = new Map();
    const sorted = files.toSorted(([, a], [, b]) => a.localeCompare(b, undefined, { numeric: true }));
    const names = {};
    const twins = new Set(sorted.map(([file]) => file.name)).size < sorted.length;
    const renamed = sorted.map(([file, path], index) => {
      const folder = path.slice(0, path.lastIndexOf("/") + 1);
      if (!folders.has(folder)) folders.set(folder, `${String(folders.size).padStart(4, "0")}/`);
      const ending = file.name.match(/(\.nii|\.mrk)?\.[a-z][a-z0-9]{1,7}$/i)?.[0] ?? "";
      const hidden = file.name.startsWith(".") ? "." : "";
      const name = /^dicomdir$/i.test(file.name) ? file.name : `${hidden}file-${String(index + 1).padStart(String(files.length).length, "0")}${ending}`;
      names[name] = twins ? path : file.name;
      return [file, folders.get(folder) + name];
    });
    return [renamed, names];
  }

  /* The name of the one file or folder, or else the number of files. */
  function titleOf(files) {
    const tops = new Set(files.map(([, path]) => path.split("/")[0]));
    return tops.size === 1 ? [...tops][0] : `${files.length.toLocaleString("en")} files`;
  }

  async function transmit(files, report) {
    const sizes = files.map(([file]) => file.size);
    const total = sizes.reduce((sum, size) => sum + size, 1);
    const start = await fetch("/uploads", { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(sizes) })
      .catch(() => Promise.reject(Error("The server is not answering. Drop the file in again.")));
    if (!start.ok) throw Error(await start.text());
    const { name } = await start.json();
    let done = 0;
    for (const [index, [file, path]] of files.entries()) {
      await put(`/uploads/${name}/${index}`, file, path, (loaded) => report((done + loaded) / total));
      done += file.size;
    }
    return name;
  }

  /* `tops` are the files or folders that were given, and `listing` will give pairs of a file and its path. */
  async function send(zone, tops, listing) {
    if (!tops.length) return;
    const [ticket, arrived] = receivers[zone.to](zone, { upload: "", title: titleOf(tops), names: {} }, tops);
    Object.assign(ticket, { state: "uploading", message: "Uploading", title: titleOf(tops) });
    jobs.save();
    refresh();
    const isWanted = () => jobs.where((one) => one === ticket).length > 0;
    try {
      const chosen = await listing;
      if (chosen.length > 1 && !zone.many) throw Error("Drop one file at a time.");
      const isListed = chosen.some(([file]) => zone.listed.some((ending) => file.name.toLowerCase().endsWith(ending)));
      const [files, names] = zone.private && !isListed ? numbered(chosen) : [chosen, {}];
      const upload = await transmit(files, (share) => {
        if (share - ticket.share >= 0.01) (ticket.share = share), refresh();
        return isWanted();
      });
      if (!isWanted()) return;
      Object.assign(ticket, { state: "waiting", share: 0, message: "Waiting" });
      arrived({ upload, title: ticket.title, names });
      jobs.save();
    } catch (error) {
      if (isWanted()) jobs.fail(ticket, error.message);
    }
    refresh();
  }

  async function walk(entry) {
    if (entry.isFile) return [[await new Promise((ok, no) => entry.file(ok, no)), entry.fullPath.slice(1)]];
    const [reader, found] = [entry.createReader(), []];
    for (let some; (some = await new Promise((ok, no) => reader.readEntries(ok, no))).length; )
      for (const child of some) found.push(...(await walk(child)));
    return found;
  }

  const sendFiles = (zone, files) => {
    const pairs = [...files].map((file) => [file, file.webkitRelativePath || file.name]);
    return send(zone, pairs, pairs);
  };

  acts.browse = ({ zone, folder }) => {
    const input = Object.assign(document.createElement("input"), { type: "file", multiple: zone.many, webkitdirectory: Boolean(folder) });
    input.onchange = () => sendFiles(zone, input.files);
    input.click();
  };
  acts.paste = ({ zone, source }) => sendFiles(zone, [new File([document.getElementById(source).value], "paste.txt")]);

  const zoneAt = (event) => json(event.target.closest?.("[data-act=browse]"), "given")?.zone;
  document.addEventListener("dragover", (event) => zoneAt(event) && event.preventDefault());
  document.addEventListener("drop", (event) => {
    const zone = zoneAt(event);
    if (!zone) return;
    event.preventDefault();
    const entries = [...event.dataTransfer.items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
    if (!entries.length) return sendFiles(zone, event.dataTransfer.files);
    send(zone, entries.map((entry) => [entry, entry.name]), Promise.all(entries.map(walk)).then((found) => found.flat()));
  });

  window.calvaria.receivers = receivers;
})();
