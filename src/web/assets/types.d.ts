// The JSON that the server sends to the recorder's page.

interface Problem {
  message: string;
  hints?: string[];
}

interface Failure extends Problem {
  trace?: Place[];
}

interface Setup {
  file: string | null;
  /** Of a script that has no file. */
  text: string;
  /** For new scripts. */
  folder: string;
  app: string | null;
  params: Record<string, string>;
  masked_params: string[];
  runs_at_once: boolean;
}

interface Sight {
  size: { width: number; height: number } | null;
  app?: string;
  tree?: Tree;
  error?: Problem;
}

interface Progress {
  ticket: string;
  lines: Record<number, string>;
  doing: string;
}

interface PhoneListener {
  picked(index: number, event: MouseEvent): void;
  boxed(area: Box, direction: string, event: MouseEvent): void;
  progressed(progress: Progress | null): void;
}

interface Choice {
  name: string;
  note?: string;
  act(): unknown;
}

type Perform = (action: string, values: object, secret?: boolean) => Promise<void>;
