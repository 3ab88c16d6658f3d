// Keeps the target of a link in view while formulas above it change the page's height.

const INPUT_EVENTS = ["wheel", "pointerdown", "keydown"];

/** Hold the target of the URL's fragment until the promise `laidOut` resolves, or the reader scrolls. */
export async function holdFragmentTarget(laidOut) {
  const root = document.documentElement;
  let held = null; // the page's height and scroll position when the target was last aligned

  function alignTarget() {
    const target = document.getElementById(decodeFragment());
    target?.scrollIntoView({ behavior: "instant" });
    held = target && { height: root.scrollHeight, position: scrollY };
  }

  function releaseIfScrolled() {
    if (held?.height === root.scrollHeight && Math.abs(scrollY - held.position) > 1) held = null;
  }

  const controller = new AbortController();
  const options = { signal: controller.signal, capture: true, passive: true };
  for (const type of INPUT_EVENTS) addEventListener(type, () => (held = null), options);
  addEventListener("scroll", releaseIfScrolled, options);
  addEventListener("hashchange", alignTarget, options);
  const observer = new ResizeObserver(() => held && alignTarget());
  observer.observe(document.body);
  // After a reload or Back, the browser restores the reader's own position.
  if (performance.getEntriesByType("navigation")[0]?.type === "navigate") alignTarget();

  await laidOut;
  await new Promise(requestAnimationFrame); // layout requests the fonts
  await document.fonts.ready;
  if (held) alignTarget();
  observer.disconnect();
  controller.abort();
}

/** Return the id that the URL's fragment names. */
export function decodeFragment() {
  try {
    return decodeURIComponent(location.hash.slice(1));
  } catch {
    return location.hash.slice(1); // it has a bare percent sign
  }
}
