// Appended to a copy of a report. Replaces the page with what the browser made of it, as JSON.
'use strict';

/**
 * Grids and text are grey, so only data is counted.
 * @param {HTMLCanvasElement} canvas
 * @returns {number}
 */
function colouredPixels(canvas) {
  const context = canvas.getContext('2d');
  if (!context) return 0;
  const bytes = context.getImageData(0, 0, canvas.width, canvas.height).data;
  let count = 0;
  for (let at = 0; at < bytes.length; at += 4) {
    const [red, green, blue, alpha] = [bytes[at], bytes[at + 1], bytes[at + 2], bytes[at + 3]];
    if (alpha > 200 && Math.max(red, green, blue) - Math.min(red, green, blue) > 60) ++count;
  }
  return count;
}

/** @returns {void} */
function reportFindings() {
  const root = document.documentElement;
  const found = {
    text: document.body.innerText,
    sections: Array.from(document.querySelectorAll('section'), (section) => section.id),
    charts: Array.from(document.querySelectorAll('canvas'), colouredPixels),
    ladders: Array.from(document.querySelectorAll('.ladder svg'),
      (svg) => svg.querySelectorAll('rect').length),
    planted: document.querySelectorAll('img, [onerror]').length,
    requests: performance.getEntriesByType('resource').map((entry) => entry.name),
    overflow: root.scrollWidth - root.clientWidth,
  };
  // Escapes, so that the dump of the page does not turn these into entities.
  root.textContent = 'FOUND' + JSON.stringify(found).replace(/[<>&\u00a0]/g,
    (sign) => '\\u' + sign.charCodeAt(0).toString(16).padStart(4, '0'));
}

addEventListener('load', reportFindings);
