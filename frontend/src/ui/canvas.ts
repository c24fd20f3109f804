import { useLayoutEffect } from "preact/hooks";
import { theme } from "../state/preferences";
import { useWidth } from "./width";

/** A canvas to draw on, measured in CSS pixels. */
export interface Surface {
  context: CanvasRenderingContext2D;
  width: number;
  height: number;
  /** The value of one of the theme's colours, such as "accent". */
  colour(name: string): string;
}

/** Gives the ref of a canvas that is drawn on each render, and when its size or the theme changes. */
export function useCanvas(draw: (surface: Surface) => void) {
  const [canvas] = useWidth<HTMLCanvasElement>();
  theme.value;
  useLayoutEffect(() => {
    const element = canvas.current;
    const context = element?.getContext("2d");
    if (!element || !context) return;
    const [width, height] = [element.clientWidth, element.clientHeight];
    element.width = width * devicePixelRatio;
    element.height = height * devicePixelRatio;
    const style = getComputedStyle(element);
    context.scale(devicePixelRatio, devicePixelRatio);
    context.font = `11px ${style.fontFamily}`;
    context.textBaseline = "middle";
    draw({ context, width, height, colour: (name) => style.getPropertyValue(`--${name}`) });
  });
  return canvas;
}
