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
};
