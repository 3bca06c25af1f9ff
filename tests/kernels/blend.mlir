// Blends two rows of pixels and clamps the result, in `llvm`, as a C compiler leaves it.

llvm.func @kernel(%n: i32, %alpha: i32, %front: !llvm.ptr, %back: !llvm.ptr) {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %one = llvm.mlir.constant(1 : i32) : i32
  %most = llvm.mlir.constant(255 : i32) : i32
  %whole = llvm.mlir.constant(256 : i32) : i32
  llvm.br ^test(%zero : i32)
^test(%i: i32):
  %more = llvm.icmp "slt" %i, %n : i32
  llvm.cond_br %more, ^body, ^done
^body:
  %i1 = llvm.sext %i : i32 to i64
  %from = llvm.getelementptr inbounds %front[%i1] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  %f8 = llvm.load %from : !llvm.ptr -> i8
  %f = llvm.zext %f8 : i8 to i32
  %i2 = llvm.sext %i : i32 to i64
  %under = llvm.getelementptr inbounds %back[%i2] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  %b8 = llvm.load %under : !llvm.ptr -> i8
  %b = llvm.zext %b8 : i8 to i32
  %rest = llvm.sub %whole, %alpha overflow<nsw> : i32
  %near = llvm.mul %f, %alpha overflow<nsw> : i32
  %far = llvm.mul %b, %rest overflow<nsw> : i32
  %sum = llvm.add %near, %far overflow<nsw> : i32
  %mixed = llvm.udiv %sum, %whole : i32
  %over = llvm.icmp "sgt" %mixed, %most : i32
  llvm.cond_br %over, ^clamp, ^write(%mixed : i32)
^clamp:
  llvm.br ^write(%most : i32)
^write(%pixel: i32):
  %byte = llvm.trunc %pixel : i32 to i8
  %i3 = llvm.sext %i : i32 to i64
  %to = llvm.getelementptr inbounds %back[%i3] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  llvm.store %byte, %to : i8, !llvm.ptr
  %next = llvm.add %i, %one overflow<nsw> : i32
  llvm.br ^test(%next : i32)
^done:
  llvm.return
}
