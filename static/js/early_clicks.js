// On a slow line a button shows before the script behind it has loaded. Pressed then, it would do nothing, or send its
// form unchecked. So the last such press is kept, and made again once the page's scripts have run.
{
  let pressed;
  const hold = (event) => {
    const button = event.target.closest("button");
    if (!button) return;
    event.preventDefault();
    event.stopPropagation();
    pressed?.classList.remove("held");
    button.classList.add("held");
    pressed = button;
  };
  addEventListener("click", hold, true);
  addEventListener("DOMContentLoaded", () => {
    removeEventListener("click", hold, true);
    pressed?.classList.remove("held");
    // A script may have taken the button away, as the front door does in a window that is too small.
    if (pressed?.getClientRects().length) pressed.click();
  });
}
