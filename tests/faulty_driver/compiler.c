/* An NVRTC that knows no card in use. */
int nvrtcVersion(int* major, int* minor) {
  *major = 7;
  *minor = 5;
  return 0;
}

int nvrtcGetNumSupportedArchs(int* count) {
  *count = 1;
  return 0;
}

int nvrtcGetSupportedArchs(int* architectures) {
  architectures[0] = 30;
  return 0;
}
