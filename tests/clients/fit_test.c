// skgemm-fit, as a maintainer runs it.
#include "tests/check.h"
#include "tests/clients/commands.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define KERNEL "f32_xx_128x128x32_w2x4x1"

static const Output *fit(const char *target, const char *path, int status) {
  char arguments[128];
  snprintf(arguments, sizeof arguments, "--kernels-only %s %s", target, path);
  const Output *output = run_on(NULL, FIT, arguments, status);
  CHECK(unlink(path) == 0);
  return output;
}

// One tile on a clock of 1 GHz, with so deep a k that its iterations are nearly all of the time.
static void write_timings(const char *path, double iteration_cycles) {
  FILE *file = fopen(path, "w");
  CHECK(file != NULL);
  fputs("k,levelled_us,transa,transb,m,n,lda,ldb,ldc,a_type,b_type,c_type,compute,batch,stride_a,"
        "stride_b,stride_c,scale_a,scale_b,a_format,cus,l2_bytes,clock_mhz,memory_gb_per_s,"
        "solution,schedule,tiles,grid,streamed_tiles,shares,fixup,calls,correct\n",
        file);
  for (int iterations = 100; iterations <= 4000; iterations += 100)
    fprintf(file,
            "%d,%f,N,T,128,128,128,128,128,f32,f32,f32,default,1,0,0,0,none,none,plain,132,"
            "50000000,1000,3000," KERNEL ",data-parallel,1,1,0,0,none,20,1\n",
            32 * iterations, 5 + iterations * iteration_cycles / 1000);
  CHECK(fclose(file) == 0);
}

TEST(fit, finds_the_cycles_of_an_iteration) {
  static const double truths[] = {4200, 7000};
  for (size_t i = 0; i < sizeof truths / sizeof *truths; i++) {
    char path[] = "timings-XXXXXX";
    make_file(path);
    write_timings(path, truths[i]);
    const char *row = strstr(fit("sm_90a", path, 0)->out, KERNEL);
    CHECK(row != NULL);
    double found = strtod(row + strlen(KERNEL), NULL);
    CHECK_MSG(fabs(found / truths[i] - 1) < 0.02, "found %.0f cycles, not %.0f", found, truths[i]);
  }
}

TEST(fit, reads_what_a_sweep_writes) {
  char path[] = "sweep-XXXXXX";
  make_file(path);
  char arguments[128];
  snprintf(arguments, sizeof arguments, "-m 8 -n 8 -k 96 --no-peer --only 32x32 --output %s", path);
  run_timed(SWEEP, arguments, 0);
  CHECK_CONTAINS(fit("gfx942", path, 0)->out, "of the best over 1 problems");
}

TEST(fit, names_a_missing_column) {
  char path[] = "timings-XXXXXX";
  make_file_of(path, "m,n,k\n8,8,8\n");
  CHECK_CONTAINS(fit("sm_90a", path, 1)->err, "cannot read solution");
}
