/* The browser's half of components/viewer.py. Nothing here makes a request. */
(() => {
  const DISTANCE = 1.38;
  const KEPT_ARRAYS = 60;
  const arrays = new Map(); // by key, the last used last
  const decoded = new WeakMap();
  const [lastLabel, lastView] = [new Map(), new Map()];

  const buffer = (text) => Uint8Array.from(atob(text), (c) => c.charCodeAt(0)).buffer;
  const SHARED = "calvaria-shapes";
  let shared = JSON.parse(localStorage.getItem(SHARED) ?? "{}");
  for (const [key, text] of Object.entries(shared)) arrays.set(key, buffer(text));

  /* The reference's own shapes outlast a reload. If there is no room, they are sent again. */
  function keepShared(sent) {
    shared = Object.fromEntries(Object.entries({ ...shared, ...sent }).slice(-16));
    try {
      localStorage.setItem(SHARED, JSON.stringify(shared));
    } catch {
      shared = {};
    }
  }

  const context = () => window.dash_clientside.callback_context;
  const stage = (name) => document.querySelector(`[data-viewer="${name}"] .js-plotly-plot`);

  function frame(morph, step) {
    const weights = morph.weights[Math.min(step, morph.weights.length - 1)];
    const size = morph.basis.length / weights.length;
    const sum = new Float32Array(size);
    weights.forEach((weight, k) => {
      for (let i = 0, at = k * size; i < size; i++) sum[i] += weight * morph.basis[at + i];
    });
    return sum;
  }

  /* Columns of x, y and z, turned about x so that the head sits level. */
  function coordinates({ points, floor, ceiling }, step, tilt) {
    const flat = frame(points, step);
    if (floor || ceiling) {
      const top = flat.reduce((most, value, i) => (i % 3 === 2 ? Math.max(most, value) : most), 0);
      for (let i = 2; i < flat.length; i += 3) flat[i] = floor ? Math.max(flat[i], floor * top) : Math.min(flat[i], ceiling * top);
    }
    const [x, y, z] = [0, 1, 2].map(() => new Float32Array(flat.length / 3));
    const [cos, sin] = [Math.cos(tilt), Math.sin(tilt)];
    for (let i = 0; i < x.length; i++) {
      x[i] = flat[3 * i];
      y[i] = cos * flat[3 * i + 1] - sin * flat[3 * i + 2];
      z[i] = sin * flat[3 * i + 1] + cos * flat[3 * i + 2];
    }
    return { x, y, z };
  }

  function decode(scene, name) {
    if (decoded.has(scene)) return decoded.get(scene);
    for (const [key, text] of Object.entries(scene.arrays)) arrays.set(key, buffer(text));
    if (scene.shared && Object.keys(scene.arrays).length) keepShared(scene.arrays);
    const used = new Set();
    const take = (key) => {
      const found = arrays.get(key);
      arrays.delete(key);
      arrays.set(key, found);
      used.add(key);
      return found;
    };
    const scaled = (whole, steps) => Float32Array.from(whole, (value, i) => value * steps[Math.floor((i * steps.length) / whole.length)]);
    const morph = (m) => m && { weights: m.weights, basis: scaled(new Int16Array(take(m.basis)), m.steps) };
    const layers = scene.layers.map((layer) => {
      const all = layer.faces && new (layer.wide ? Uint32Array : Uint16Array)(take(layer.faces));
      const [i, j, k] = [0, 1, 2].map((c) => all && all.slice((c * all.length) / 3, ((c + 1) * all.length) / 3));
      return { ...layer, points: morph(layer.points), values: morph(layer.values), corners: all && { i, j, k } };
    });
    for (const key of [...arrays.keys()].slice(0, -KEPT_ARRAYS)) arrays.delete(key);
    window.dash_clientside.set_props({ viewer: name, role: "known" }, { data: [...used] });
    // One box for all steps, so that growth shows as growth.
    const box = { x: [Infinity, -Infinity], y: [Infinity, -Infinity], z: [Infinity, -Infinity] };
    for (const layer of layers)
      for (const step of [0, scene.steps.length - 1])
        for (const [axis, values] of Object.entries(coordinates(layer, step, scene.tilt)))
          for (const value of values) box[axis] = [Math.min(box[axis][0], value), Math.max(box[axis][1], value)];
    const centre = Object.values(box).map(([low, high]) => (low + high) / 2);
    const sizes = Object.values(box).map(([low, high]) => high - low);
    const reach = 0.56 * Math.max(...sizes);
    // The marks are text in the scene, so that the head hides those behind it.
    const place = (i) => Object.values(scene.marks).map((way) => centre[i] + way[i] * Math.min(0.6 * sizes[i], 0.99 * reach));
    const marks = { type: "scatter3d", mode: "text", x: place(0), y: place(1), z: place(2), text: Object.keys(scene.marks) };
    Object.assign(marks, { textposition: "middle center", textfont: { color: "#7d8898", size: 14, family: "sans-serif" }, hoverinfo: "skip" });
    decoded.set(scene, { layers, centre, reach, marks });
    return decoded.get(scene);
  }

  function trace(layer, step, tilt, pickable) {
    const at = coordinates(layer, step, tilt);
    if (layer.joined) return { ...at, type: "scatter3d", mode: "lines", line: { color: layer.colour, width: 4 }, hoverinfo: "skip" };
    if (!layer.corners) {
      const marker = { color: layer.colour, size: 5, opacity: layer.opacity };
      return { ...at, type: "scatter3d", mode: "markers", marker, hovertext: layer.labels, hoverinfo: "text" };
    }
    const mesh = {
      ...at,
      ...layer.corners,
      type: "mesh3d",
      color: layer.colour,
      opacity: layer.opacity,
      hoverinfo: pickable && layer.opacity === 1 ? "none" : "skip",
      lighting: { ambient: 0.62, diffuse: 0.44, specular: 0.04, roughness: 0.6, fresnel: 0.1, vertexnormalsepsilon: 0, facenormalsepsilon: 0 },
      lightposition: { x: -4e4, y: 9e4, z: 1e3 },
    };
    // Plotly keeps a reused mesh's colouring, so a plain one is coloured too: all in one colour.
    if (!layer.values)
      return { ...mesh, intensity: new Float32Array(at.x.length), intensitymode: "vertex", colorscale: [[0, layer.colour], [1, layer.colour]], cmin: -1, cmax: 1, showscale: false };
    const { colours, low, high, title } = layer.scale;
    const intensity = frame(layer.values, step);
    return {
      ...mesh,
      ...(title && { hoverinfo: undefined, hovertemplate: `%{intensity:.1f} ${title}<extra></extra>` }),
      intensity,
      intensitymode: intensity.length === at.x.length ? "vertex" : "cell",
      colorscale: colours,
      cmin: low,
      cmax: high,
      showscale: Boolean(title),
      colorbar: { title: { text: title, side: "right" }, thickness: 10, len: 0.6, outlinewidth: 0, x: 1, xanchor: "right" },
    };
  }

  /* The live camera, as uirevision forgets it after a wheel zoom. */
  function camera(name, view, scene) {
    const live = !view && stage(name)?._fullLayout?.scene?._scene?.getCamera();
    if (live) return live;
    const { clientWidth, clientHeight } = document.querySelector(`[data-viewer="${name}"]`) ?? {};
    const narrow = Math.max(1, (1.15 * clientHeight) / clientWidth || 1);
    const [x, y, z] = scene.eyes[view ?? scene.view].map((part) => part * DISTANCE * narrow);
    return { eye: { x, y, z }, up: { x: 0, y: 0, z: 1 }, center: { x: 0, y: 0, z: 0 } };
  }

  /* A click is a press that barely moves. Plotly's own click fires erratically on a mesh. */
  function listenForPicks(name, tilt) {
    const plot = stage(name);
    if (!plot?.on) return void setTimeout(() => stage(name) && listenForPicks(name, tilt), 200);
    plot.calvariaTilt = tilt;
    if (plot.calvariaListens) return;
    plot.calvariaListens = true;
    let hovered, pressed;
    plot.on("plotly_hover", (event) => (hovered = event.points[0]));
    plot.on("plotly_unhover", () => (hovered = null));
    plot.addEventListener("pointerdown", (event) => (pressed = event), true);
    plot.addEventListener("pointerup", (event) => {
      if (!hovered || !pressed || Math.hypot(event.x - pressed.x, event.y - pressed.y) >= 4) return;
      const [cos, sin] = [Math.cos(plot.calvariaTilt), Math.sin(plot.calvariaTilt)];
      const point = [hovered.x, cos * hovered.y + sin * hovered.z, cos * hovered.z - sin * hovered.y];
      window.calvaria.act(plot.closest("[data-pick]").dataset.pick, { at: point }, plot);
    }, true);
  }

  /* A new viewer says which arrays the browser has kept, before the tab asks for its first scene. */
  const told = new WeakSet();
  function tellKept() {
    for (const element of window.calvaria.all("[data-viewer]").filter((one) => !told.has(one))) {
      told.add(element);
      window.dash_clientside.set_props({ viewer: element.dataset.viewer, role: "known" }, { data: Object.keys(shared).filter((key) => arrays.has(key)) });
    }
  }
  addEventListener("DOMContentLoaded", () => window.calvaria.beforeDrawing.push(tellKept));

  window.dash_clientside = window.dash_clientside ?? {};
  window.dash_clientside.viewer = {
    load(scene, _ticks, step) {
      const { no_update } = window.dash_clientside;
      if (!scene) return [1, [], true, 0];
      const last = scene.steps.length - 1;
      if (context().triggered_id?.role === "clock") return [no_update, no_update, no_update, step >= last ? 0 : step + 1];
      // A new colouring of the same ages stays at the age on show.
      const name = context().outputs_list[0].id.viewer;
      const key = JSON.stringify([scene.steps, scene.start]);
      const same = lastLabel.get(name) === key && stage(name)?._fullLayout?.scene;
      lastLabel.set(name, key);
      return [Math.max(last, 1), scene.ticks, last === 0, same ? Math.min(step, last) : scene.start];
    },

    draw(scene, step, weights) {
      const transparent = { paper_bgcolor: "rgba(0,0,0,0)", plot_bgcolor: "rgba(0,0,0,0)" };
      const hidden = { visible: false, showspikes: false };
      if (!scene) return [{ data: [], layout: { ...transparent, xaxis: hidden, yaxis: hidden } }, "", ""];
      const name = context().outputs_list[0].id.viewer;
      const pickable = Boolean(document.querySelector(`[data-viewer="${name}"]`)?.dataset.pick);
      if (pickable) listenForPicks(name, scene.tilt);
      const { layers, centre, reach, marks } = decode(scene, name);
      if (weights) layers[0].points.weights = [weights.slice(0, layers[0].points.weights[0].length)];
      const at = Math.min(step, scene.steps.length - 1);
      const axis = (i) => ({ ...hidden, range: [centre[i] - reach, centre[i] + reach] });
      const turned = lastView.get(name) !== scene.view && scene.view;
      lastView.set(name, scene.view);
      const clicked = context().triggered.some((input) => input.value) && context().triggered_id?.view;
      const layout = {
        ...transparent,
        margin: { l: 0, r: 0, t: 0, b: 0 },
        font: { family: "inherit", size: 11 },
        showlegend: false,
        scene: {
          xaxis: axis(0),
          yaxis: axis(1),
          zaxis: axis(2),
          aspectmode: "cube",
          dragmode: "turntable",
          hovermode: pickable || layers.some((layer) => layer.scale?.title || layer.labels.length) ? "closest" : false,
          camera: camera(name, clicked || turned || undefined, scene),
        },
      };
      const data = [...layers.map((layer) => trace(layer, at, scene.tilt, pickable)), marks];
      return [{ data, layout }, scene.steps[at], scene.captions[Math.min(at, scene.captions.length - 1)]];
    },

    play(_clicks, step, last, stopped) {
      const { no_update } = window.dash_clientside;
      if (context().triggered_id?.role === "play") return [!stopped, stopped ? "Pause" : "Play"];
      return !stopped && step >= last ? [true, "Play"] : [no_update, no_update];
    },
  };
})();
