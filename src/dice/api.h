/* ---- Warps and dicing ---- */
