// As much of Chart.js as report.js uses. Debian's libjs-chart.js has no types.

// hcasim's own: a tick, and what to write at it.
interface Mark {
  value: number;
  label: string;
}

interface Scale {
  marks?: Mark[];
  ticks: {callback?: (value: number) => string};
  afterBuildTicks?: (axis: {ticks: {value: number}[]}) => void;
}

interface TooltipItem {
  dataIndex: number;
  dataset: {tips: string[]};  // hcasim's own: the text for each datum
}

interface Configuration {
  options: {
    scales: Record<string, Scale>;
    plugins: {tooltip?: {callbacks: {title: () => string; label: (item: TooltipItem) => string}}};
  };
}

declare class Chart {
  constructor(canvas: HTMLCanvasElement, configuration: Configuration);
  static defaults: {color: string; font: {family: string}};
}
