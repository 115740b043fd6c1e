/* ---- Export ---- */
