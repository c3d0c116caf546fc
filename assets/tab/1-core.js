/* What a tab keeps, and how it reaches the page. components/keeping.py is the other half.

   Everything that the user enters has an owner with an id: a child's record (records.js), or the draft
   of a file or a model (drafts.js). A keeper holds the owners of one kind. An input is written to its
   owner as the event happens, so no switch can come between the two. The server reads no control: it
   is sent a snapshot of the owner, and its answer is shown only while that owner is. */
window.calvaria = (() => {
  const TYPING_PAUSE = 350; // ms, so that half a number is never scored

  /* By `data-keep`: { get(name, key), set(name, key, value, typing), snapshot(), shown(), mark() }. All are optional. */
  const keepers = {};
  /* By `data-act`: a function of its arguments. */
  const acts = {};
  /* Called before each drawing, to take in what the page has gained. */
  const beforeDrawing = [];

  const newId = () => Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");
  const all = (selector, within = document) => [...within.querySelectorAll(selector)];

  const parsed = new WeakMap();
  /* The JSON in one of an element's data attributes. */
  function json(element, name) {
    const text = element?.dataset[name];
    if (!text) return null;
    if (!parsed.has(element)) parsed.set(element, {});
    const known = parsed.get(element);
    if (known[name]?.text !== text) known[name] = { text, value: JSON.parse(text) };
    return known[name].value;
  }

  const unstored = new Set();
  const storage = {
    read: (name, area = sessionStorage) => JSON.parse(area.getItem(`calvaria ${name}`)),
    write(name, value, area = sessionStorage) {
      try {
        if (value === null) area.removeItem(`calvaria ${name}`);
        else area.setItem(`calvaria ${name}`, JSON.stringify(value));
        unstored.delete(name);
      } catch {
        unstored.add(name);
      }
    },
  };
  keepers.storage = { shown: () => ({ full: unstored.size }) };
  addEventListener("beforeunload", (event) => unstored.size && event.preventDefault());

  const keeperOf = (element) => keepers[element.closest("[data-keep]")?.dataset.keep];
  const keyOf = (element) => element.closest("[data-key]")?.dataset.key;

  /* An element from the JSON of a Dash component of plain HTML. */
  function build(component) {
    if (typeof component === "string") return document.createTextNode(component);
    const { children, component: tag, className, ...attributes } = component.props;
    const element = document.createElement(tag ?? component.type);
    for (const [name, value] of Object.entries({ class: className, ...attributes }))
      if (value !== undefined && value !== null && value !== false) element.setAttribute(name, value);
    element.append(...[children].flat().filter(Boolean).map(build));
    return element;
  }

  /* Shows `values` in the elements that name them, apart from those of an inner keeper or row. */
  function fill(scope, values) {
    for (const element of [scope, ...all(":is([data-text], [data-if], [data-attributes], [data-rows]):not(:scope [data-row] *)", scope)]) {
      if (element.closest("[data-keep], [data-row]") !== scope) continue;
      const { text, if: condition, rows } = element.dataset;
      if (text && element.textContent !== (values[text] ?? "")) element.textContent = values[text] ?? "";
      if (condition) element.hidden = !values[condition];
      for (const [name, source] of Object.entries(json(element, "attributes") ?? {}))
        if (element.getAttribute(name) !== String(values[source] ?? "")) element.setAttribute(name, values[source] ?? "");
      if (rows) list(element, values[rows] ?? []);
    }
  }

  const drawn = new WeakMap();
  /* A row keeps its element, and so the keyboard, for as long as it keeps its key. It is drawn when it has changed,
     so its values must hold those of its controls. */
  function list(container, rows) {
    const keys = new Set(rows.map(({ key }) => key));
    for (const element of [...container.children]) if (!keys.has(element.dataset.key)) element.remove();
    rows.forEach((row, at) => {
      let element = container.children[at];
      if (element?.dataset.key !== row.key) {
        const next = element ?? null;
        element = [...container.children].find((one) => one.dataset.key === row.key) ?? build(json(container, "pattern"));
        Object.assign(element.dataset, { key: row.key, row: "" });
        container.insertBefore(element, next);
      }
      const text = JSON.stringify(row);
      if (drawn.get(element) === text) return;
      drawn.set(element, text);
      fill(element, row);
      all("[data-control]", element).forEach(showValue);
    });
  }

  const suggested = new WeakMap();
  /* A control shows its owner's value. Without one that it offers, it shows the server's `data-value`. */
  function showValue(control) {
    const fallback = json(control, "value");
    if (!control.name) {
      const suggestion = JSON.stringify([fallback, control.closest("[data-for]")?.dataset.for]);
      if (suggested.get(control) !== suggestion) control.value = fallback ?? "";
      return suggested.set(control, suggestion);
    }
    let value = keeperOf(control)?.get?.(control.name, keyOf(control)) ?? fallback;
    if (control.type === "checkbox") return (control.checked = Boolean(value));
    const options = control.options ?? (control.type === "radio" && all("input", control.closest("[role=radiogroup]")));
    const offered = [...(options || [])].map((option) => option.value);
    if (options && !offered.includes(value)) value = offered.includes(fallback) || !control.options ? fallback : offered[0];
    if (control.type === "radio") return (control.checked = control.value === value);
    if (control.value !== (value ?? "")) control.value = value ?? "";
  }

  /* A copy that lacks one field. In a list, each row lacks it. */
  function without(value, [name, ...deeper]) {
    if (Array.isArray(value)) return value.map((row) => without(row, [name, ...deeper]));
    return { ...value, [name]: deeper.length ? without(value[name], deeper) : undefined };
  }

  let typingUntil = 0;
  let timer;
  const published = new WeakMap();
  /* Sends a snapshot to each store whose part of it has changed. */
  function publish() {
    const pause = typingUntil - performance.now();
    clearTimeout(timer);
    if (pause > 0) timer = setTimeout(publish, pause + 1);
    for (const element of all("[data-outlet]")) {
      const { keeper, store, ignoring, eager } = json(element, "outlet");
      const [snapshot, last] = [keepers[keeper]?.snapshot(), published.get(element)];
      if (!snapshot || (pause > 0 && !eager && last?.id === snapshot.id && last.store === store)) continue;
      const text = JSON.stringify(ignoring.reduce((rest, path) => without(rest, path.split(".")), snapshot));
      if (text === last?.text && store === last.store) continue;
      published.set(element, { id: snapshot.id, store, text });
      window.dash_clientside.set_props(store, { data: JSON.parse(text) });
    }
  }

  const style = document.head.appendChild(document.createElement("style"));
  /* Hides each answer that is for an owner other than those on show. */
  function hideOthers() {
    const shown = Object.values(keepers).map((keeper) => `[data-for="${CSS.escape(keeper.mark?.() ?? "")}"]`);
    const rule = `[data-for]:not(${[...new Set(shown)].join(",")}) { visibility: hidden; }`;
    if (style.textContent !== rule) style.textContent = rule;
  }

  const isDrawing = (change) => (change.target.closest ? change.target : change.target.parentElement)?.closest(".js-plotly-plot, .ag-root-wrapper, .viewer");
  const observer = new MutationObserver((changes) => changes.every(isDrawing) || refresh());
  observer.observe(document.body, { childList: true, subtree: true, attributeFilter: ["value", "data-value", "data-for", "data-remarks", "data-outlet", "data-draft"] });

  function refresh() {
    if (!document.querySelector("[data-records]")) return; // Dash has not drawn the page yet
    for (const step of beforeDrawing) step();
    hideOthers();
    for (const scope of all("[data-keep]")) if (keeperOf(scope)?.shown) fill(scope, keeperOf(scope).shown(scope));
    all("[data-control]:not([data-row] *)").forEach(showValue);
    observer.takeRecords();
    publish();
  }

  /* Runs an action. The `data-given` around its element say what the server had on show there. */
  function act(name, given = {}, element = null) {
    for (let around = element; around; around = around.parentElement) given = { ...json(around, "given"), ...given };
    if (element && getComputedStyle(element).visibility === "hidden") return;
    acts[name]({ key: element && keyOf(element), ...given }, element);
    refresh();
  }

  document.addEventListener("input", ({ target: control }) => {
    if (!control.matches?.("[data-control][name]")) return;
    const typing = control.type === "text";
    typingUntil = typing ? performance.now() + TYPING_PAUSE : 0;
    keeperOf(control).set(control.name, keyOf(control), control.type === "checkbox" ? control.checked : control.value, typing);
    refresh();
  });
  document.addEventListener("click", (event) => {
    const button = event.target.closest?.("button[data-act]");
    // The second click of a double click would start a job twice, or remove the row that moved up.
    if (!button || (event.detail > 1 && !("repeats" in button.dataset))) return;
    if (!button.dataset.ask || confirm(button.dataset.ask)) act(button.dataset.act, {}, button);
  });
  document.addEventListener("keydown", ({ key, target }) => {
    if (key === "Enter" && target.matches?.("input[data-act]")) act(target.dataset.act, { typed: target.value }, target);
  });

  return { TYPING_PAUSE, keepers, acts, beforeDrawing, storage, newId, all, json, act, refresh };
})();
