// Lays each of `pages` out at each of `widths`, and lists its faults in the body, one a line.

/** Chromium gives boxes to SVG text even inside a hidden group. */
function isHidden(element) {
  return element && (getComputedStyle(element).display === "none" || isHidden(element.parentElement?.closest("g")));
}

/** Each visible run of text, with its box and the scrolling table that it is in, if any. */
function textBoxes(page) {
  const boxes = [];
  const walker = page.createTreeWalker(page.body, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const node = walker.currentNode;
    const range = page.createRange();
    range.selectNodeContents(node);
    for (const box of node.data.trim() ? range.getClientRects() : []) {
      const element = node.parentElement;
      if (box.width && !isHidden(element)) boxes.push({ box, element, text: node.data, pane: element.closest(".scroll") });
    }
  }
  return boxes.sort((a, b) => a.box.top - b.box.top);
}

function layoutFaults(page) {
  const SLACK = 1;
  const faults = [];
  const root = page.documentElement;
  page.querySelectorAll("details").forEach((details) => (details.open = true));
  if (root.scrollWidth > root.clientWidth) faults.push("horizontal scroll");
  for (const pane of page.querySelectorAll(".scroll")) {
    const notice = parseFloat(getComputedStyle(pane.firstElementChild, "::before").paddingBottom) > 12;
    const hidden = pane.scrollWidth - pane.clientWidth;
    const scrollBar = pane.offsetWidth - pane.clientWidth;
    if (hidden - scrollBar > 2 * SLACK && !notice) faults.push("columns cut without notice");
    if (hidden === 0 && notice) faults.push("notice on a whole table");
    const isLong = pane.scrollHeight > pane.clientHeight + SLACK;
    if (isLong !== !!pane.previousElementSibling?.matches(".long")) faults.push("rows cut without notice, or the reverse");
  }
  const boxes = textBoxes(page);
  if (!boxes.length) faults.push("blank");
  boxes.forEach(({ box, element, text, pane }, at) => {
    const frame = (element.closest(".chart, td, th, section") ?? root).getBoundingClientRect();
    const excess = [frame.left - box.left, box.right - frame.right, frame.top - box.top, box.bottom - frame.bottom];
    if (Math.max(...excess) > SLACK) faults.push(`clipped: ${text}`);
    for (let next = at + 1; boxes[next]?.box.top < box.bottom - SLACK; next++) {
      const other = boxes[next];
      const shared = Math.min(box.right, other.box.right) - Math.max(box.left, other.box.left);
      if (other.pane === pane && shared > SLACK) faults.push(`overlap: ${text} / ${other.text}`);
    }
  });
  return faults;
}

function report(name, fault) {
  document.querySelector("pre").append(`${name}: ${fault}\n`);
}

function check(pages, widths) {
  for (const [name, html, texts] of pages) {
    const frame = document.body.appendChild(document.createElement("iframe"));
    const page = frame.contentDocument;
    page.open();
    // The page's policy forbids every request and script, so any attempt is reported here.
    page.addEventListener("securitypolicyviolation", (event) => report(name, `blocked: ${event.effectiveDirective}`));
    page.write(html);
    // Phones draw their scroll bars over the page.
    page.write("<style>html{scrollbar-width:none}</style>");
    page.close();
    for (const width of widths) {
      frame.style.cssText = `width:${width}px;height:800px;border:0`;
      layoutFaults(page).forEach((fault) => report(name, `${fault} at ${width}`));
    }
    const shown = page.body.innerText;
    texts.filter((text) => !shown.includes(text)).forEach((text) => report(name, `not shown: ${text}`));
    frame.style.display = "none";
  }
  setTimeout(() => report("all", "checked"), 1000);
}
