/* The CUDA runtime asks a driver for its version before anything else. A library that cannot answer is no driver. */
int cuInit(unsigned flags) { return flags == 0 ? 0 : 1; }

#ifdef OLD
int cuDriverGetVersion(int* version) {
  *version = 11040;
  return 0;
}
#endif
