// Panning and zooming. It sets the transform itself, so that moving about renders nothing anew.
import { NODE_HEIGHT, NODE_WIDTH, type Point } from "./layout";

const MARGIN = 24;
const SCALE = { least: 0.02, most: 2, legible: 0.4, comfortable: 0.85 };
const DRAG_THRESHOLD = 4;

export class Viewport {
  private x = 0;
  private y = 0;
  private scale = 1;
  /** It has not been moved since it was fitted. */
  isFitted = true;

  constructor(
    private readonly frame: SVGSVGElement,
    private readonly scene: SVGGElement,
  ) {
    frame.addEventListener("wheel", (event) => this.onWheel(event), { passive: false });
    frame.addEventListener("pointerdown", (event) => this.onPress(event));
  }

  fit(size: { width: number; height: number }) {
    const { clientWidth, clientHeight } = this.frame;
    const room = Math.min(
      (clientWidth - 2 * MARGIN) / size.width,
      (clientHeight - 2 * MARGIN) / size.height,
    );
    const scale = Math.max(SCALE.least, Math.min(room, 1));
    this.place((clientWidth - size.width * scale) / 2, (clientHeight - size.height * scale) / 2, scale);
    this.isFitted = true;
  }

  zoom(factor: number, about?: Point) {
    const { x, y } = about ?? { x: this.frame.clientWidth / 2, y: this.frame.clientHeight / 2 };
    const scale = Math.max(SCALE.least, Math.min(this.scale * factor, SCALE.most));
    const change = scale / this.scale;
    this.place(x - (x - this.x) * change, y - (y - this.y) * change, scale);
  }

  /** Moves as little as it takes for the node at that corner to be seen and read. */
  reveal(corner: Point) {
    const { clientWidth, clientHeight } = this.frame;
    if (this.scale < SCALE.legible) {
      const scale = SCALE.comfortable;
      const x = clientWidth / 2 - (corner.x + NODE_WIDTH / 2) * scale;
      this.place(x, clientHeight / 2 - (corner.y + NODE_HEIGHT / 2) * scale, scale);
      return;
    }
    const shift = (start: number, size: number, room: number) =>
      start < 0 ? MARGIN - start : start + size > room ? room - MARGIN - start - size : 0;
    const dx = shift(this.x + corner.x * this.scale, NODE_WIDTH * this.scale, clientWidth);
    const dy = shift(this.y + corner.y * this.scale, NODE_HEIGHT * this.scale, clientHeight);
    if (dx || dy) this.place(this.x + dx, this.y + dy, this.scale);
  }

  private place(x: number, y: number, scale: number) {
    [this.x, this.y, this.scale, this.isFitted] = [x, y, scale, false];
    this.scene.setAttribute("transform", `translate(${x} ${y}) scale(${scale})`);
    this.scene.classList.toggle("far", scale < SCALE.legible);
  }

  /** A pinch on a touchpad comes as the wheel with Ctrl. */
  private onWheel(event: WheelEvent) {
    event.preventDefault();
    if (!event.ctrlKey && !event.metaKey) {
      this.place(this.x - event.deltaX, this.y - event.deltaY, this.scale);
      return;
    }
    const { left, top } = this.frame.getBoundingClientRect();
    const step = Math.max(-25, Math.min(event.deltaY, 25));
    this.zoom(Math.exp(-step / 100), { x: event.clientX - left, y: event.clientY - top });
  }

  /** The pointer is captured only once it has moved, so that a click still reaches its node. */
  private onPress(press: PointerEvent) {
    if (press.button !== 0) return;
    const { x, y, frame } = this;
    const drag = new AbortController();
    const { signal } = drag;
    const follow = (move: PointerEvent) => {
      const [dx, dy] = [move.clientX - press.clientX, move.clientY - press.clientY];
      if (Math.hypot(dx, dy) > DRAG_THRESHOLD) frame.setPointerCapture(press.pointerId);
      if (frame.hasPointerCapture(press.pointerId)) this.place(x + dx, y + dy, this.scale);
    };
    addEventListener("pointermove", follow, { signal });
    for (const end of ["pointerup", "pointercancel"])
      addEventListener(end, () => drag.abort(), { signal });
  }
}
