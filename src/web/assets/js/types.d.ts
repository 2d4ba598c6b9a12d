// The types that the scripts share. Those that Rust sends are in `generated.d.ts`.
// A player is 0 or 1, by the seat in which it started; a bot is its place among the entrants.

// `Rules` and `Move` are those of the bot protocol.

interface Rules {
  pits: number;
  stones: number;
  capture: string;
  leftovers: string;
  pie: string;
  end_at_majority: boolean;
}

type Move = number | "swap";

// What `src/web/server/` sends about a game that is being played.

interface GameState extends BoardState {
  id: string;
  /** The hash of each bot's code. */
  versions: (string | null)[];
}

/** The final lead of the player to move: its proven range, and an estimate within it. */
interface Bounds {
  lower: number;
  upper: number;
  estimate: number;
}

interface Hint {
  best: Move;
  value: number;
  exact: boolean;
}

// What follows exists only in the page.

/** A position in notation, or "" for the start of a game, and the moves from it. */
interface Line {
  rules: Rules;
  position: string;
  moves: Move[];
}

/** Without a bot, a person sits there. */
interface Seat {
  bot: string;
  name: string;
}

interface Setup extends Line {
  seats: Seat[];
}

interface SavedGame {
  setup: Setup;
  state: GameState;
}

interface Point {
  x: number;
  y: number;
}

interface HoleLayout extends Point {
  width: number;
  height: number;
  count: Point;
  label: Point;
  side: string;
}

interface Layout {
  width: number;
  height: number;
  upright: boolean;
  holes: HoleLayout[];
}

/** The stones in each hole, each with a number of its own. */
type Stones = number[][];

interface Frame {
  resting: Stones;
  flying: { stone: number; place: Point; lift: number }[];
}

interface Mark {
  hole: number;
  kind: string;
  text?: string;
}

interface Phase {
  milliseconds: number;
  marks: Mark[];
  at(share: number): Frame;
}

interface AppliedAction {
  action: Action;
  before: Stones;
  after: Stones;
  captured: number;
  swept: number;
}

interface Step extends AppliedAction {
  turn: number;
  swapped: boolean;
  micros?: number;
  note?: string;
  substitution?: ReplayFault;
  verdict?: MoveLoss;
  better?: Action;
}

interface Timeline {
  start: Stones;
  northStarts: boolean;
  steps: Step[];
  forfeits: ReplayFault[];
  review?: ReplayReview;
  replaced?: string;
}

interface ListedGame extends Outcome {
  id: string;
  number: number;
  players: number[];
  held: boolean;
}

interface GameQuery {
  bot?: number;
  opponent?: number;
  only: string;
  offset: number;
  limit: number;
}

/** Where games come from: the page itself, or the server. */
interface GameSource {
  notice: string | null;
  games(query: GameQuery): Promise<{ total: number; games: ListedGame[] }>;
  replay(id: string): Promise<{ game: ListedGame; timeline: Timeline | null }>;
  /** Only where there is an analysis board. */
  rulesToAnalyse?: () => Rules;
}

interface RunSource extends GameSource {
  live: boolean;
  /** Throws while there is no run to show. */
  run(): RunSummary;
  /** Whether the run is unfinished, and nothing is playing it. */
  isStopped?: () => boolean;
  lessons(): Promise<Lessons>;
  meetings(): Promise<number[][]>;
  profile(bot: number): Promise<BotProfile>;
}

interface View {
  title: string;
  element: HTMLElement;
  update?: () => unknown;
  keepOnNewBots?: boolean;
}

interface Route {
  tab?: string;
  open(parts: string[], signal: AbortSignal): View | Promise<View>;
}
