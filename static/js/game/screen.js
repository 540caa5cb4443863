// What a browser tells of its screen. A measurement of real size holds only while this stays the same.

// Turning a tablet swaps its width and height, and changes no size.
export const screenNow = () => ({
  pixel_ratio: devicePixelRatio,
  screen_long_px: Math.max(screen.width, screen.height),
  screen_short_px: Math.min(screen.width, screen.height),
});

const isPinched = () => Math.abs((window.visualViewport?.scale ?? 1) - 1) > 0.01;

export function isSameScreen(measured) {
  return !isPinched() && Object.entries(screenNow()).every(([name, value]) => Math.abs(value - measured[name]) < 0.001);
}
