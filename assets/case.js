/* Gathers the Child page's fields into the record that the tab keeps. */
window.dash_clientside = window.dash_clientside ?? {};
window.dash_clientside.child = {
  gather(_values, treated, record) {
    const inputs = window.dash_clientside.callback_context.inputs_list[0];
    if (!inputs.some(({ id }) => id.row >= 0)) return window.dash_clientside.no_update;
    const next = { ...record, treated: Boolean(treated), visits: [] };
    for (const { id, value } of inputs) {
      const target = id.row < 0 ? next : (next.visits[id.row] ??= {});
      target[id.field] = value ?? "";
    }
    return next;
  },

  /* The record once typing pauses, so that half a number is never scored. */
  async settle(record) {
    const turn = (window.calvariaTurn = {});
    if (document.activeElement?.matches("input[autocomplete]:not([readonly])"))
      await new Promise((done) => setTimeout(done, 350));
    return window.calvariaTurn === turn ? (record ?? {}) : window.dash_clientside.no_update;
  },

  /* The part of the record that the 3D head depends on, so that nothing else redraws it. */
  headOnly(record, before) {
    const visits = (record.visits ?? []).map(({ length, weight, posture, ...head }) => head);
    const next = { ...record, label: "", visits };
    return JSON.stringify(next) === JSON.stringify(before) ? window.dash_clientside.no_update : next;
  },

  /* Touches only the fields whose remark has changed, as a long record has hundreds. */
  mark(remarks) {
    for (const { id, property, value } of window.dash_clientside.callback_context.states_list.flat()) {
      const text = remarks[property][`${id.row} ${id.field}`] ?? null;
      if (text !== (value ?? null)) window.dash_clientside.set_props(id, { [property]: text });
    }
  },

  offerReplaced: (replaced, record) => (replaced && JSON.stringify(replaced) !== JSON.stringify(record) ? "block" : "none"),
};

/* A new visit's row takes the keyboard. */
document.addEventListener("click", (event) => {
  if (!event.target.closest?.("#add-visit")) return;
  const rows = document.getElementById("visit-rows");
  const count = rows.children.length;
  new MutationObserver((_changes, watcher) => {
    const input = rows.children[count]?.querySelector("input");
    if (!input) return;
    watcher.disconnect();
    input.focus();
  }).observe(rows, { childList: true, subtree: true });
});
