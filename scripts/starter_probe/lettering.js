// Capitals made of strokes on a 3 x 3 grid, numbered like a telephone's keys.
const STROKES = {
  A: "74269 46", B: "1254 5697 71", C: "3179", D: "126871", E: "3179 45", G: "317965", H: "17 39 46", I: "13 28 79",
  L: "179", M: "71539", N: "7193", O: "13971", P: "71364", R: "713649", S: "314697", T: "13 28", U: "1793", W: "17593",
  Y: "153 58",
};

function letter(lines, size, draw) {
  lines.forEach((words, row) => [...words].forEach((capital, column) => {
    const x = (column - words.length / 2 + 0.15) * size, y = (row - lines.length / 2 + 0.15) * size * 1.6;
    const at = (key) => [x + ((key - 1) % 3) * size * 0.33, y + floor((key - 1) / 3) * size * 0.55];
    for (const path of (STROKES[capital] || "").split(" ")) {
      for (let i = 1; i < path.length; i++) draw(...at(path[i - 1]), ...at(path[i]));
    }
  }));
}
