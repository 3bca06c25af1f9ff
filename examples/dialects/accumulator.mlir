"hw.module"() <{module_type = !hw.modty<input clk : !seq.clock, input step : i8, output total : i8>, parameters = [], sym_name = "accumulator"}> ({
^ports(%clk: !seq.clock, %step: i8):
  %ones = hw.constant -1 : i8
  %inverted = comb.xor %step, %ones : i8
  %restored = comb.xor %inverted, %ones : i8
  // The register is used above its definition, and so closes a cycle.
  %next = comb.add %total, %restored : i8
  %total = seq.compreg %next, %clk : i8
  hw.output %total : i8
}) : () -> ()
