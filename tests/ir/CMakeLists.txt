wavefuse_test(ir_test wavefuse_ir)
