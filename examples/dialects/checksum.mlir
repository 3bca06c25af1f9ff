module {
  func.func @checksum(%arg0: i16, %arg1: i1) -> i9 {
    %c0_i8 = hw.constant 0 : i8
    %true = hw.constant true
    %0 = comb.extract %arg0 from 0 : (i16) -> i8
    %1 = comb.extract %arg0 from 8 : (i16) -> i8
    %2 = comb.reverse %1 : i8
    %3 = comb.add bin %0, %2, %c0_i8 : i8
    %4 = comb.icmp bin ult %3, %0 : i8
    %5 = comb.replicate %4 : (i1) -> i8
    %6 = comb.sub %3, %5 : i8
    %7 = comb.mux %arg1, %6, %c0_i8 : i8
    %8 = comb.parity %7 : i8
    %9 = comb.truth_table %8, %true -> [false, true, true, false]
    %10 = comb.concat %9, %7 : i1, i8
    return %10 : i9
  }
}
