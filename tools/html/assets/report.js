// Draws each canvas from the Chart.js configuration that follows it. This adds only what JSON
// cannot hold, which is functions.
'use strict';

/**
 * Puts an axis's ticks at the swept values, and writes them as the scenario does.
 * @param {Scale} scale
 * @param {Mark[]} marks
 * @returns {void}
 */
function placeTicks(scale, marks) {
  scale.afterBuildTicks = (axis) => {
    axis.ticks = marks.map((mark) => ({value: mark.value}));
  };
  scale.ticks.callback = (value) => marks.filter((mark) => mark.value === value)
    .map((mark) => mark.label).join();
}

/**
 * @param {HTMLCanvasElement} canvas
 * @returns {void}
 */
function draw(canvas) {
  const source = /** @type {HTMLScriptElement} */ (canvas.nextElementSibling);
  /** @type {Configuration} */
  const configuration = JSON.parse(source.text);
  for (const scale of Object.values(configuration.options.scales)) {
    if (scale.marks) placeTicks(scale, scale.marks);
  }
  configuration.options.plugins.tooltip = {
    callbacks: {title: () => '', label: (item) => item.dataset.tips[item.dataIndex]},
  };
  new Chart(canvas, configuration);
}

Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
Chart.defaults.color = getComputedStyle(document.body).getPropertyValue('--faint').trim();
document.querySelectorAll('canvas').forEach(draw);
