// Our own sketch of Spain. Regions that share two points in a row share that border.

const POINTS = {
  a: [280, 40], b: [292, 160], c: [170, 182], d: [510, 52], e: [478, 172], f: [452, 288], g: [176, 326], h: [684, 92],
  i: [672, 268], j: [742, 288], k: [500, 330], l: [494, 476], m: [620, 530], n: [338, 484], o: [138, 462], p: [322, 640],
  minho: [62, 184], rias: [50, 132], finisterre: [20, 92], coruna: [72, 50], ortegal: [130, 20], penas: [205, 40],
  santander: [360, 34], biscay: [440, 50], navarre: [500, 116], ebro: [385, 176], pyrenees: [596, 80], segre: [682, 180],
  teruel: [588, 312], andorra: [780, 96], creus: [878, 98], brava: [886, 166], barcelona: [836, 226], tarragona: [778, 256],
  sagunto: [704, 350], gulf: [700, 404], nao: [726, 452], alicante: [668, 492], cuenca: [508, 404], palos: [604, 578],
  gata: [540, 630], motril: [440, 622], malaga: [372, 622], genil: [346, 562], tarifa: [262, 678], cadiz: [216, 634],
  donana: [190, 598], guadiana: [112, 584], serpa: [122, 520], morena: [240, 474], badajoz: [150, 396], gredos: [310, 318],
  douro: [196, 232], mancha: [420, 490], faro: [70, 598], vicente: [18, 590], sines: [36, 500], roca: [8, 436], porto: [58, 280],
  landes: [590, -240], alps: [1400, -240], provence: [1400, 20], rhone: [960, 10], lion: [874, 44],
};

/** Each region's outline, the centre of what stands on it, and its colour. */
export const REGIONS = {
  AREA_GALICIA: ["a b c minho rias finisterre coruna ortegal penas", [166, 108], "#b9cf9a"],
  AREA_BASQUE_COUNTRY: ["a santander biscay d navarre e ebro b", [392, 106], "#dcc7a4"],
  AREA_ARAGON: ["d pyrenees h segre i teruel k f e navarre", [578, 206], "#d9b3a3"],
  AREA_CATALONIA: ["h andorra creus brava barcelona tarragona j i segre", [785, 164], "#b5cbb7"],
  AREA_OLD_CASTILE: ["c b ebro e f gredos g douro", [326, 244], "#cdc3d6"],
  AREA_NEW_CASTILE: ["g gredos f k cuenca l mancha n morena o badajoz", [330, 400], "#dfd0a6"],
  AREA_SEVILLE: ["o morena n genil p tarifa cadiz donana guadiana serpa", [234, 544], "#dab79a"],
  AREA_GRANADA: ["n mancha l m palos gata motril malaga p genil", [462, 558], "#bccba0"],
  AREA_VALENCIA: ["k teruel i j sagunto gulf nao alicante m l cuenca", [604, 402], "#b7c9d0"],
};

export const ABROAD = ["minho c douro g badajoz o serpa guadiana faro vicente sines roca porto", "d landes alps provence rhone lion creus andorra h pyrenees"];

// The same wobble from either side, so that neighbours fit.
function border(from, to) {
  if (from > to) return border(to, from).reverse();
  const [[x0, y0], [x1, y1]] = [POINTS[from], POINTS[to]];
  const length = Math.hypot(x1 - x0, y1 - y0);
  const steps = Math.max(2, Math.round(length / 16));
  return Array.from({ length: steps + 1 }, (_, step) => {
    const along = step / steps;
    const aside = step % steps ? (Math.sin(x0 * 7 + y1 * 3 + step * step * 1.9) * 3.5) / length : 0;
    return [x0 + (x1 - x0) * along - (y1 - y0) * aside, y0 + (y1 - y0) * along + (x1 - x0) * aside];
  });
}

export function outline(names) {
  const corners = names.split(" ");
  const points = corners.flatMap((name, index) => border(name, corners[(index + 1) % corners.length]).slice(1));
  return `M${points.map((point) => point.map((value) => value.toFixed(1))).join("L")}z`;
}
