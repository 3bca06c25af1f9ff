pdl.pattern @broken : benefit(1) {
  %t = type
  %root = operation "toy.f"(%x : !pdl.value) -> (%t : !pdl.type)
  rewrite %root { erase %root }
}
