module {
  pdl.pattern @regroup_right : benefit(0) {
    %0 = type
    %1 = type
    %2 = type
    %3 = type
    %4 = type
    %5 = operand : %0
    %6 = operand : %1
    %7 = operand : %2
    %8 = attribute
    %9 = attribute
    %10 = attribute
    %11 = operation "stablehlo.dot_general"(%5, %6 : !pdl.value, !pdl.value)  {"dot_dimension_numbers" = %8, "precision_config" = %10} -> (%3 : !pdl.type)
    %12 = result 0 of %11
    %13 = operation "stablehlo.dot_general"(%12, %7 : !pdl.value, !pdl.value)  {"dot_dimension_numbers" = %9, "precision_config" = %10} -> (%4 : !pdl.type)
    %14 = attribute = "algorithm"
    apply_native_constraint "lacks_attribute"(%11, %14 : !pdl.operation, !pdl.attribute)
    %15 = attribute = 0 : i64
    %16 = apply_native_constraint "at"(%10, %15 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %17 = attribute = 1 : i64
    %18 = apply_native_constraint "at"(%10, %17 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    apply_native_constraint "same_attribute"(%16, %18 : !pdl.attribute, !pdl.attribute)
    %19 = apply_native_constraint "element_type"(%0 : !pdl.type) : !pdl.type
    %20 = apply_native_constraint "element_type"(%3 : !pdl.type) : !pdl.type
    apply_native_constraint "same_type"(%19, %20 : !pdl.type, !pdl.type)
    %21 = apply_native_constraint "element_type"(%1 : !pdl.type) : !pdl.type
    %22 = apply_native_constraint "element_type"(%3 : !pdl.type) : !pdl.type
    apply_native_constraint "same_type"(%21, %22 : !pdl.type, !pdl.type)
    %23 = attribute = "algorithm"
    apply_native_constraint "lacks_attribute"(%13, %23 : !pdl.operation, !pdl.attribute)
    %24 = attribute = 0 : i64
    %25 = apply_native_constraint "at"(%10, %24 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %26 = attribute = 1 : i64
    %27 = apply_native_constraint "at"(%10, %26 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    apply_native_constraint "same_attribute"(%25, %27 : !pdl.attribute, !pdl.attribute)
    %28 = apply_native_constraint "element_type"(%3 : !pdl.type) : !pdl.type
    %29 = apply_native_constraint "element_type"(%4 : !pdl.type) : !pdl.type
    apply_native_constraint "same_type"(%28, %29 : !pdl.type, !pdl.type)
    %30 = apply_native_constraint "element_type"(%2 : !pdl.type) : !pdl.type
    %31 = apply_native_constraint "element_type"(%4 : !pdl.type) : !pdl.type
    apply_native_constraint "same_type"(%30, %31 : !pdl.type, !pdl.type)
    %32 = apply_native_constraint "shape_of"(%0 : !pdl.type) : !pdl.attribute
    %33 = attribute = 0 : i64
    %34 = apply_native_constraint "length"(%32 : !pdl.attribute) : !pdl.attribute
    %35 = apply_native_constraint "iota"(%33, %34 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %36 = apply_native_constraint "shape_of"(%0 : !pdl.type) : !pdl.attribute
    %37 = apply_native_constraint "length"(%36 : !pdl.attribute) : !pdl.attribute
    %38 = apply_native_constraint "shape_of"(%1 : !pdl.type) : !pdl.attribute
    %39 = apply_native_constraint "concat"(%36, %38 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %40 = apply_native_constraint "length"(%39 : !pdl.attribute) : !pdl.attribute
    %41 = apply_native_constraint "iota"(%37, %40 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %42 = attribute = "rhs_batching_dimensions"
    %43 = attribute = array<i64>
    %44 = apply_native_constraint "field_or"(%8, %42, %43 : !pdl.attribute, !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %45 = attribute = "rhs_contracting_dimensions"
    %46 = attribute = array<i64>
    %47 = apply_native_constraint "field_or"(%8, %45, %46 : !pdl.attribute, !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %48 = apply_native_constraint "concat"(%44, %47 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %49 = attribute = "lhs_batching_dimensions"
    %50 = attribute = array<i64>
    %51 = apply_native_constraint "field_or"(%8, %49, %50 : !pdl.attribute, !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %52 = attribute = "lhs_contracting_dimensions"
    %53 = attribute = array<i64>
    %54 = apply_native_constraint "field_or"(%8, %52, %53 : !pdl.attribute, !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %55 = apply_native_constraint "concat"(%51, %54 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %56 = apply_native_constraint "gather"(%35, %55 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %57 = apply_native_constraint "gather"(%41, %48 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %58 = apply_native_constraint "without"(%41, %57 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %59 = apply_native_constraint "concat"(%56, %58 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %60 = attribute = 0 : i64
    %61 = apply_native_constraint "length"(%41 : !pdl.attribute) : !pdl.attribute
    %62 = apply_native_constraint "iota"(%60, %61 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %63 = apply_native_constraint "without"(%62, %48 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %64 = apply_native_constraint "concat"(%48, %63 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %65 = apply_native_constraint "inverse"(%64 : !pdl.attribute) : !pdl.attribute
    %66 = apply_native_constraint "gather"(%59, %65 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %67 = attribute = "lhs_batching_dimensions"
    %68 = attribute = array<i64>
    %69 = apply_native_constraint "field_or"(%8, %67, %68 : !pdl.attribute, !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %70 = apply_native_constraint "gather"(%35, %69 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %71 = apply_native_constraint "without"(%35, %66 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %72 = apply_native_constraint "without"(%66, %35 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %73 = apply_native_constraint "concat"(%71, %72 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %74 = apply_native_constraint "concat"(%70, %73 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %75 = apply_native_constraint "shape_of"(%0 : !pdl.type) : !pdl.attribute
    %76 = apply_native_constraint "shape_of"(%1 : !pdl.type) : !pdl.attribute
    %77 = apply_native_constraint "concat"(%75, %76 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %78 = apply_native_constraint "length"(%77 : !pdl.attribute) : !pdl.attribute
    %79 = apply_native_constraint "shape_of"(%2 : !pdl.type) : !pdl.attribute
    %80 = apply_native_constraint "concat"(%77, %79 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %81 = apply_native_constraint "length"(%80 : !pdl.attribute) : !pdl.attribute
    %82 = apply_native_constraint "iota"(%78, %81 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %83 = attribute = "rhs_batching_dimensions"
    %84 = attribute = array<i64>
    %85 = apply_native_constraint "field_or"(%9, %83, %84 : !pdl.attribute, !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %86 = attribute = "rhs_contracting_dimensions"
    %87 = attribute = array<i64>
    %88 = apply_native_constraint "field_or"(%9, %86, %87 : !pdl.attribute, !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %89 = apply_native_constraint "concat"(%85, %88 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %90 = attribute = "lhs_batching_dimensions"
    %91 = attribute = array<i64>
    %92 = apply_native_constraint "field_or"(%9, %90, %91 : !pdl.attribute, !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %93 = attribute = "lhs_contracting_dimensions"
    %94 = attribute = array<i64>
    %95 = apply_native_constraint "field_or"(%9, %93, %94 : !pdl.attribute, !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %96 = apply_native_constraint "concat"(%92, %95 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %97 = apply_native_constraint "gather"(%74, %96 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %98 = apply_native_constraint "gather"(%82, %89 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %99 = apply_native_constraint "without"(%82, %98 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %100 = apply_native_constraint "concat"(%97, %99 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %101 = attribute = 0 : i64
    %102 = apply_native_constraint "length"(%82 : !pdl.attribute) : !pdl.attribute
    %103 = apply_native_constraint "iota"(%101, %102 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %104 = apply_native_constraint "without"(%103, %89 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %105 = apply_native_constraint "concat"(%89, %104 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %106 = apply_native_constraint "inverse"(%105 : !pdl.attribute) : !pdl.attribute
    %107 = apply_native_constraint "gather"(%100, %106 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %108 = attribute = "lhs_batching_dimensions"
    %109 = attribute = array<i64>
    %110 = apply_native_constraint "field_or"(%9, %108, %109 : !pdl.attribute, !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %111 = apply_native_constraint "gather"(%74, %110 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %112 = apply_native_constraint "without"(%74, %107 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %113 = apply_native_constraint "without"(%107, %74 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %114 = apply_native_constraint "concat"(%112, %113 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %115 = apply_native_constraint "concat"(%111, %114 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %116 = apply_native_constraint "shape_of"(%2 : !pdl.type) : !pdl.attribute
    %117 = apply_native_constraint "concat"(%77, %116 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %118 = apply_native_constraint "without"(%35, %115 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %119 = apply_native_constraint "concat"(%115, %118 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %120 = apply_native_constraint "without"(%66, %107 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %121 = apply_native_constraint "without"(%66, %120 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %122 = apply_native_constraint "without"(%121, %119 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %123 = apply_native_constraint "length"(%122 : !pdl.attribute) : !pdl.attribute
    %124 = attribute = 0 : i64
    apply_native_constraint "cmpi_ne"(%123, %124 : !pdl.attribute, !pdl.attribute)
    %125 = apply_native_constraint "without"(%66, %107 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %126 = apply_native_constraint "without"(%66, %125 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %127 = apply_native_constraint "without"(%119, %126 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %128 = apply_native_constraint "without"(%119, %127 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %129 = apply_native_constraint "without"(%66, %107 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %130 = apply_native_constraint "without"(%66, %129 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %131 = apply_native_constraint "without"(%130, %119 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %132 = attribute = "stablehlo.dot"
    %133 = attribute = "lhs_batching_dimensions"
    %134 = apply_native_constraint "positions"(%66, %128 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %135 = attribute = "rhs_batching_dimensions"
    %136 = apply_native_constraint "positions"(%107, %128 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %137 = attribute = "lhs_contracting_dimensions"
    %138 = apply_native_constraint "positions"(%66, %131 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %139 = attribute = "rhs_contracting_dimensions"
    %140 = apply_native_constraint "positions"(%107, %131 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %141 = apply_native_constraint "make_attribute"(%132, %133, %134, %135, %136, %137, %138, %139, %140 : !pdl.attribute, !pdl.attribute, !pdl.attribute, !pdl.attribute, !pdl.attribute, !pdl.attribute, !pdl.attribute, !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %142 = apply_native_constraint "without"(%66, %107 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %143 = apply_native_constraint "without"(%66, %142 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %144 = apply_native_constraint "without"(%119, %143 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %145 = apply_native_constraint "without"(%119, %144 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %146 = apply_native_constraint "without"(%66, %107 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %147 = apply_native_constraint "without"(%107, %66 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %148 = apply_native_constraint "concat"(%146, %147 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %149 = apply_native_constraint "concat"(%145, %148 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %150 = apply_native_constraint "gather"(%117, %149 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %151 = apply_native_constraint "with_shape"(%4, %150 : !pdl.type, !pdl.attribute) : !pdl.type
    %152 = apply_native_constraint "without"(%35, %149 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %153 = apply_native_constraint "without"(%35, %152 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %154 = apply_native_constraint "without"(%115, %153 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %155 = apply_native_constraint "without"(%115, %154 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %156 = apply_native_constraint "without"(%35, %149 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %157 = apply_native_constraint "without"(%35, %156 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %158 = apply_native_constraint "without"(%157, %115 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %159 = attribute = "stablehlo.dot"
    %160 = attribute = "lhs_batching_dimensions"
    %161 = apply_native_constraint "positions"(%35, %155 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %162 = attribute = "rhs_batching_dimensions"
    %163 = apply_native_constraint "positions"(%149, %155 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %164 = attribute = "lhs_contracting_dimensions"
    %165 = apply_native_constraint "positions"(%35, %158 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %166 = attribute = "rhs_contracting_dimensions"
    %167 = apply_native_constraint "positions"(%149, %158 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %168 = apply_native_constraint "make_attribute"(%159, %160, %161, %162, %163, %164, %165, %166, %167 : !pdl.attribute, !pdl.attribute, !pdl.attribute, !pdl.attribute, !pdl.attribute, !pdl.attribute, !pdl.attribute, !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %169 = apply_native_constraint "without"(%35, %149 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %170 = apply_native_constraint "without"(%35, %169 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %171 = apply_native_constraint "without"(%115, %170 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %172 = apply_native_constraint "without"(%115, %171 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %173 = apply_native_constraint "without"(%35, %149 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %174 = apply_native_constraint "without"(%149, %35 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %175 = apply_native_constraint "concat"(%173, %174 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %176 = apply_native_constraint "concat"(%172, %175 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %177 = apply_native_constraint "gather"(%117, %176 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %178 = apply_native_constraint "with_shape"(%4, %177 : !pdl.type, !pdl.attribute) : !pdl.type
    %179 = apply_native_constraint "positions"(%176, %115 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    rewrite %13 {
      %180 = operation "stablehlo.dot_general"(%6, %7 : !pdl.value, !pdl.value)  {"dot_dimension_numbers" = %141, "precision_config" = %10} -> (%151 : !pdl.type)
      %181 = result 0 of %180
      %182 = operation "stablehlo.dot_general"(%5, %181 : !pdl.value, !pdl.value)  {"dot_dimension_numbers" = %168, "precision_config" = %10} -> (%178 : !pdl.type)
      %183 = result 0 of %182
      %184 = operation "stablehlo.transpose"(%183 : !pdl.value)  {"permutation" = %179} -> (%4 : !pdl.type)
      replace %13 with %184
    }
  }
  pdl.pattern @regroup_left : benefit(0) {
    %0 = type
    %1 = type
    %2 = type
    %3 = type
    %4 = type
    %5 = operand : %0
    %6 = operand : %1
    %7 = operand : %2
    %8 = attribute
    %9 = attribute
    %10 = attribute
    %11 = operation "stablehlo.dot_general"(%5, %6 : !pdl.value, !pdl.value)  {"dot_dimension_numbers" = %8, "precision_config" = %10} -> (%3 : !pdl.type)
    %12 = result 0 of %11
    %13 = operation "stablehlo.dot_general"(%7, %12 : !pdl.value, !pdl.value)  {"dot_dimension_numbers" = %9, "precision_config" = %10} -> (%4 : !pdl.type)
    %14 = attribute = "algorithm"
    apply_native_constraint "lacks_attribute"(%11, %14 : !pdl.operation, !pdl.attribute)
    %15 = attribute = 0 : i64
    %16 = apply_native_constraint "at"(%10, %15 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %17 = attribute = 1 : i64
    %18 = apply_native_constraint "at"(%10, %17 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    apply_native_constraint "same_attribute"(%16, %18 : !pdl.attribute, !pdl.attribute)
    %19 = apply_native_constraint "element_type"(%0 : !pdl.type) : !pdl.type
    %20 = apply_native_constraint "element_type"(%3 : !pdl.type) : !pdl.type
    apply_native_constraint "same_type"(%19, %20 : !pdl.type, !pdl.type)
    %21 = apply_native_constraint "element_type"(%1 : !pdl.type) : !pdl.type
    %22 = apply_native_constraint "element_type"(%3 : !pdl.type) : !pdl.type
    apply_native_constraint "same_type"(%21, %22 : !pdl.type, !pdl.type)
    %23 = attribute = "algorithm"
    apply_native_constraint "lacks_attribute"(%13, %23 : !pdl.operation, !pdl.attribute)
    %24 = attribute = 0 : i64
    %25 = apply_native_constraint "at"(%10, %24 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %26 = attribute = 1 : i64
    %27 = apply_native_constraint "at"(%10, %26 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    apply_native_constraint "same_attribute"(%25, %27 : !pdl.attribute, !pdl.attribute)
    %28 = apply_native_constraint "element_type"(%2 : !pdl.type) : !pdl.type
    %29 = apply_native_constraint "element_type"(%4 : !pdl.type) : !pdl.type
    apply_native_constraint "same_type"(%28, %29 : !pdl.type, !pdl.type)
    %30 = apply_native_constraint "element_type"(%3 : !pdl.type) : !pdl.type
    %31 = apply_native_constraint "element_type"(%4 : !pdl.type) : !pdl.type
    apply_native_constraint "same_type"(%30, %31 : !pdl.type, !pdl.type)
    %32 = apply_native_constraint "shape_of"(%0 : !pdl.type) : !pdl.attribute
    %33 = attribute = 0 : i64
    %34 = apply_native_constraint "length"(%32 : !pdl.attribute) : !pdl.attribute
    %35 = apply_native_constraint "iota"(%33, %34 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %36 = apply_native_constraint "shape_of"(%0 : !pdl.type) : !pdl.attribute
    %37 = apply_native_constraint "length"(%36 : !pdl.attribute) : !pdl.attribute
    %38 = apply_native_constraint "shape_of"(%1 : !pdl.type) : !pdl.attribute
    %39 = apply_native_constraint "concat"(%36, %38 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %40 = apply_native_constraint "length"(%39 : !pdl.attribute) : !pdl.attribute
    %41 = apply_native_constraint "iota"(%37, %40 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %42 = attribute = "rhs_batching_dimensions"
    %43 = attribute = array<i64>
    %44 = apply_native_constraint "field_or"(%8, %42, %43 : !pdl.attribute, !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %45 = attribute = "rhs_contracting_dimensions"
    %46 = attribute = array<i64>
    %47 = apply_native_constraint "field_or"(%8, %45, %46 : !pdl.attribute, !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %48 = apply_native_constraint "concat"(%44, %47 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %49 = attribute = "lhs_batching_dimensions"
    %50 = attribute = array<i64>
    %51 = apply_native_constraint "field_or"(%8, %49, %50 : !pdl.attribute, !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %52 = attribute = "lhs_contracting_dimensions"
    %53 = attribute = array<i64>
    %54 = apply_native_constraint "field_or"(%8, %52, %53 : !pdl.attribute, !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %55 = apply_native_constraint "concat"(%51, %54 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %56 = apply_native_constraint "gather"(%35, %55 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %57 = apply_native_constraint "gather"(%41, %48 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %58 = apply_native_constraint "without"(%41, %57 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %59 = apply_native_constraint "concat"(%56, %58 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %60 = attribute = 0 : i64
    %61 = apply_native_constraint "length"(%41 : !pdl.attribute) : !pdl.attribute
    %62 = apply_native_constraint "iota"(%60, %61 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %63 = apply_native_constraint "without"(%62, %48 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %64 = apply_native_constraint "concat"(%48, %63 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %65 = apply_native_constraint "inverse"(%64 : !pdl.attribute) : !pdl.attribute
    %66 = apply_native_constraint "gather"(%59, %65 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %67 = attribute = "lhs_batching_dimensions"
    %68 = attribute = array<i64>
    %69 = apply_native_constraint "field_or"(%8, %67, %68 : !pdl.attribute, !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %70 = apply_native_constraint "gather"(%35, %69 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %71 = apply_native_constraint "without"(%35, %66 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %72 = apply_native_constraint "without"(%66, %35 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %73 = apply_native_constraint "concat"(%71, %72 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %74 = apply_native_constraint "concat"(%70, %73 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %75 = apply_native_constraint "shape_of"(%0 : !pdl.type) : !pdl.attribute
    %76 = apply_native_constraint "shape_of"(%1 : !pdl.type) : !pdl.attribute
    %77 = apply_native_constraint "concat"(%75, %76 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %78 = apply_native_constraint "length"(%77 : !pdl.attribute) : !pdl.attribute
    %79 = apply_native_constraint "shape_of"(%2 : !pdl.type) : !pdl.attribute
    %80 = apply_native_constraint "concat"(%77, %79 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %81 = apply_native_constraint "length"(%80 : !pdl.attribute) : !pdl.attribute
    %82 = apply_native_constraint "iota"(%78, %81 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %83 = attribute = "lhs_batching_dimensions"
    %84 = attribute = array<i64>
    %85 = apply_native_constraint "field_or"(%9, %83, %84 : !pdl.attribute, !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %86 = attribute = "lhs_contracting_dimensions"
    %87 = attribute = array<i64>
    %88 = apply_native_constraint "field_or"(%9, %86, %87 : !pdl.attribute, !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %89 = apply_native_constraint "concat"(%85, %88 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %90 = attribute = "rhs_batching_dimensions"
    %91 = attribute = array<i64>
    %92 = apply_native_constraint "field_or"(%9, %90, %91 : !pdl.attribute, !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %93 = attribute = "rhs_contracting_dimensions"
    %94 = attribute = array<i64>
    %95 = apply_native_constraint "field_or"(%9, %93, %94 : !pdl.attribute, !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %96 = apply_native_constraint "concat"(%92, %95 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %97 = apply_native_constraint "gather"(%74, %96 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %98 = apply_native_constraint "gather"(%82, %89 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %99 = apply_native_constraint "without"(%82, %98 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %100 = apply_native_constraint "concat"(%97, %99 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %101 = attribute = 0 : i64
    %102 = apply_native_constraint "length"(%82 : !pdl.attribute) : !pdl.attribute
    %103 = apply_native_constraint "iota"(%101, %102 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %104 = apply_native_constraint "without"(%103, %89 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %105 = apply_native_constraint "concat"(%89, %104 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %106 = apply_native_constraint "inverse"(%105 : !pdl.attribute) : !pdl.attribute
    %107 = apply_native_constraint "gather"(%100, %106 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %108 = attribute = "lhs_batching_dimensions"
    %109 = attribute = array<i64>
    %110 = apply_native_constraint "field_or"(%9, %108, %109 : !pdl.attribute, !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %111 = apply_native_constraint "gather"(%107, %110 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %112 = apply_native_constraint "without"(%107, %74 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %113 = apply_native_constraint "without"(%74, %107 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %114 = apply_native_constraint "concat"(%112, %113 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %115 = apply_native_constraint "concat"(%111, %114 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %116 = apply_native_constraint "shape_of"(%2 : !pdl.type) : !pdl.attribute
    %117 = apply_native_constraint "concat"(%77, %116 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %118 = apply_native_constraint "without"(%66, %115 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %119 = apply_native_constraint "concat"(%115, %118 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %120 = apply_native_constraint "without"(%107, %35 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %121 = apply_native_constraint "without"(%107, %120 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %122 = apply_native_constraint "without"(%121, %119 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %123 = apply_native_constraint "length"(%122 : !pdl.attribute) : !pdl.attribute
    %124 = attribute = 0 : i64
    apply_native_constraint "cmpi_ne"(%123, %124 : !pdl.attribute, !pdl.attribute)
    %125 = apply_native_constraint "without"(%107, %35 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %126 = apply_native_constraint "without"(%107, %125 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %127 = apply_native_constraint "without"(%119, %126 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %128 = apply_native_constraint "without"(%119, %127 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %129 = apply_native_constraint "without"(%107, %35 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %130 = apply_native_constraint "without"(%107, %129 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %131 = apply_native_constraint "without"(%130, %119 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %132 = attribute = "stablehlo.dot"
    %133 = attribute = "lhs_batching_dimensions"
    %134 = apply_native_constraint "positions"(%107, %128 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %135 = attribute = "rhs_batching_dimensions"
    %136 = apply_native_constraint "positions"(%35, %128 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %137 = attribute = "lhs_contracting_dimensions"
    %138 = apply_native_constraint "positions"(%107, %131 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %139 = attribute = "rhs_contracting_dimensions"
    %140 = apply_native_constraint "positions"(%35, %131 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %141 = apply_native_constraint "make_attribute"(%132, %133, %134, %135, %136, %137, %138, %139, %140 : !pdl.attribute, !pdl.attribute, !pdl.attribute, !pdl.attribute, !pdl.attribute, !pdl.attribute, !pdl.attribute, !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %142 = apply_native_constraint "without"(%107, %35 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %143 = apply_native_constraint "without"(%107, %142 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %144 = apply_native_constraint "without"(%119, %143 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %145 = apply_native_constraint "without"(%119, %144 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %146 = apply_native_constraint "without"(%107, %35 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %147 = apply_native_constraint "without"(%35, %107 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %148 = apply_native_constraint "concat"(%146, %147 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %149 = apply_native_constraint "concat"(%145, %148 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %150 = apply_native_constraint "gather"(%117, %149 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %151 = apply_native_constraint "with_shape"(%4, %150 : !pdl.type, !pdl.attribute) : !pdl.type
    %152 = apply_native_constraint "without"(%149, %66 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %153 = apply_native_constraint "without"(%149, %152 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %154 = apply_native_constraint "without"(%115, %153 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %155 = apply_native_constraint "without"(%115, %154 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %156 = apply_native_constraint "without"(%149, %66 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %157 = apply_native_constraint "without"(%149, %156 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %158 = apply_native_constraint "without"(%157, %115 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %159 = attribute = "stablehlo.dot"
    %160 = attribute = "lhs_batching_dimensions"
    %161 = apply_native_constraint "positions"(%149, %155 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %162 = attribute = "rhs_batching_dimensions"
    %163 = apply_native_constraint "positions"(%66, %155 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %164 = attribute = "lhs_contracting_dimensions"
    %165 = apply_native_constraint "positions"(%149, %158 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %166 = attribute = "rhs_contracting_dimensions"
    %167 = apply_native_constraint "positions"(%66, %158 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %168 = apply_native_constraint "make_attribute"(%159, %160, %161, %162, %163, %164, %165, %166, %167 : !pdl.attribute, !pdl.attribute, !pdl.attribute, !pdl.attribute, !pdl.attribute, !pdl.attribute, !pdl.attribute, !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %169 = apply_native_constraint "without"(%149, %66 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %170 = apply_native_constraint "without"(%149, %169 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %171 = apply_native_constraint "without"(%115, %170 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %172 = apply_native_constraint "without"(%115, %171 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %173 = apply_native_constraint "without"(%149, %66 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %174 = apply_native_constraint "without"(%66, %149 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %175 = apply_native_constraint "concat"(%173, %174 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %176 = apply_native_constraint "concat"(%172, %175 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %177 = apply_native_constraint "gather"(%117, %176 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %178 = apply_native_constraint "with_shape"(%4, %177 : !pdl.type, !pdl.attribute) : !pdl.type
    %179 = apply_native_constraint "positions"(%176, %115 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    rewrite %13 {
      %180 = operation "stablehlo.dot_general"(%7, %5 : !pdl.value, !pdl.value)  {"dot_dimension_numbers" = %141, "precision_config" = %10} -> (%151 : !pdl.type)
      %181 = result 0 of %180
      %182 = operation "stablehlo.dot_general"(%181, %6 : !pdl.value, !pdl.value)  {"dot_dimension_numbers" = %168, "precision_config" = %10} -> (%178 : !pdl.type)
      %183 = result 0 of %182
      %184 = operation "stablehlo.transpose"(%183 : !pdl.value)  {"permutation" = %179} -> (%4 : !pdl.type)
      replace %13 with %184
    }
  }
  pdl.pattern @regroup_right_across : benefit(0) {
    %0 = type
    %1 = type
    %2 = type
    %3 = type
    %4 = type
    %5 = operand : %0
    %6 = operand : %1
    %7 = operand : %2
    %8 = attribute
    %9 = attribute
    %10 = attribute
    %11 = operation "stablehlo.dot_general"(%5, %6 : !pdl.value, !pdl.value)  {"dot_dimension_numbers" = %8, "precision_config" = %10} -> (%3 : !pdl.type)
    %12 = result 0 of %11
    %13 = operation "stablehlo.dot_general"(%12, %7 : !pdl.value, !pdl.value)  {"dot_dimension_numbers" = %9, "precision_config" = %10} -> (%4 : !pdl.type)
    %14 = attribute = "algorithm"
    apply_native_constraint "lacks_attribute"(%11, %14 : !pdl.operation, !pdl.attribute)
    %15 = attribute = 0 : i64
    %16 = apply_native_constraint "at"(%10, %15 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %17 = attribute = 1 : i64
    %18 = apply_native_constraint "at"(%10, %17 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    apply_native_constraint "same_attribute"(%16, %18 : !pdl.attribute, !pdl.attribute)
    %19 = apply_native_constraint "element_type"(%0 : !pdl.type) : !pdl.type
    %20 = apply_native_constraint "element_type"(%3 : !pdl.type) : !pdl.type
    apply_native_constraint "same_type"(%19, %20 : !pdl.type, !pdl.type)
    %21 = apply_native_constraint "element_type"(%1 : !pdl.type) : !pdl.type
    %22 = apply_native_constraint "element_type"(%3 : !pdl.type) : !pdl.type
    apply_native_constraint "same_type"(%21, %22 : !pdl.type, !pdl.type)
    %23 = attribute = "algorithm"
    apply_native_constraint "lacks_attribute"(%13, %23 : !pdl.operation, !pdl.attribute)
    %24 = attribute = 0 : i64
    %25 = apply_native_constraint "at"(%10, %24 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %26 = attribute = 1 : i64
    %27 = apply_native_constraint "at"(%10, %26 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    apply_native_constraint "same_attribute"(%25, %27 : !pdl.attribute, !pdl.attribute)
    %28 = apply_native_constraint "element_type"(%3 : !pdl.type) : !pdl.type
    %29 = apply_native_constraint "element_type"(%4 : !pdl.type) : !pdl.type
    apply_native_constraint "same_type"(%28, %29 : !pdl.type, !pdl.type)
    %30 = apply_native_constraint "element_type"(%2 : !pdl.type) : !pdl.type
    %31 = apply_native_constraint "element_type"(%4 : !pdl.type) : !pdl.type
    apply_native_constraint "same_type"(%30, %31 : !pdl.type, !pdl.type)
    %32 = apply_native_constraint "shape_of"(%0 : !pdl.type) : !pdl.attribute
    %33 = attribute = 0 : i64
    %34 = apply_native_constraint "length"(%32 : !pdl.attribute) : !pdl.attribute
    %35 = apply_native_constraint "iota"(%33, %34 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %36 = apply_native_constraint "shape_of"(%0 : !pdl.type) : !pdl.attribute
    %37 = apply_native_constraint "length"(%36 : !pdl.attribute) : !pdl.attribute
    %38 = apply_native_constraint "shape_of"(%1 : !pdl.type) : !pdl.attribute
    %39 = apply_native_constraint "concat"(%36, %38 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %40 = apply_native_constraint "length"(%39 : !pdl.attribute) : !pdl.attribute
    %41 = apply_native_constraint "iota"(%37, %40 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %42 = attribute = "rhs_batching_dimensions"
    %43 = attribute = array<i64>
    %44 = apply_native_constraint "field_or"(%8, %42, %43 : !pdl.attribute, !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %45 = attribute = "rhs_contracting_dimensions"
    %46 = attribute = array<i64>
    %47 = apply_native_constraint "field_or"(%8, %45, %46 : !pdl.attribute, !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %48 = apply_native_constraint "concat"(%44, %47 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %49 = attribute = "lhs_batching_dimensions"
    %50 = attribute = array<i64>
    %51 = apply_native_constraint "field_or"(%8, %49, %50 : !pdl.attribute, !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %52 = attribute = "lhs_contracting_dimensions"
    %53 = attribute = array<i64>
    %54 = apply_native_constraint "field_or"(%8, %52, %53 : !pdl.attribute, !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %55 = apply_native_constraint "concat"(%51, %54 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %56 = apply_native_constraint "gather"(%35, %55 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %57 = apply_native_constraint "gather"(%41, %48 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %58 = apply_native_constraint "without"(%41, %57 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %59 = apply_native_constraint "concat"(%56, %58 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %60 = attribute = 0 : i64
    %61 = apply_native_constraint "length"(%41 : !pdl.attribute) : !pdl.attribute
    %62 = apply_native_constraint "iota"(%60, %61 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %63 = apply_native_constraint "without"(%62, %48 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %64 = apply_native_constraint "concat"(%48, %63 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %65 = apply_native_constraint "inverse"(%64 : !pdl.attribute) : !pdl.attribute
    %66 = apply_native_constraint "gather"(%59, %65 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %67 = attribute = "lhs_batching_dimensions"
    %68 = attribute = array<i64>
    %69 = apply_native_constraint "field_or"(%8, %67, %68 : !pdl.attribute, !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %70 = apply_native_constraint "gather"(%35, %69 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %71 = apply_native_constraint "without"(%35, %66 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %72 = apply_native_constraint "without"(%66, %35 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %73 = apply_native_constraint "concat"(%71, %72 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %74 = apply_native_constraint "concat"(%70, %73 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %75 = apply_native_constraint "shape_of"(%0 : !pdl.type) : !pdl.attribute
    %76 = apply_native_constraint "shape_of"(%1 : !pdl.type) : !pdl.attribute
    %77 = apply_native_constraint "concat"(%75, %76 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %78 = apply_native_constraint "length"(%77 : !pdl.attribute) : !pdl.attribute
    %79 = apply_native_constraint "shape_of"(%2 : !pdl.type) : !pdl.attribute
    %80 = apply_native_constraint "concat"(%77, %79 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %81 = apply_native_constraint "length"(%80 : !pdl.attribute) : !pdl.attribute
    %82 = apply_native_constraint "iota"(%78, %81 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %83 = attribute = "rhs_batching_dimensions"
    %84 = attribute = array<i64>
    %85 = apply_native_constraint "field_or"(%9, %83, %84 : !pdl.attribute, !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %86 = attribute = "rhs_contracting_dimensions"
    %87 = attribute = array<i64>
    %88 = apply_native_constraint "field_or"(%9, %86, %87 : !pdl.attribute, !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %89 = apply_native_constraint "concat"(%85, %88 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %90 = attribute = "lhs_batching_dimensions"
    %91 = attribute = array<i64>
    %92 = apply_native_constraint "field_or"(%9, %90, %91 : !pdl.attribute, !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %93 = attribute = "lhs_contracting_dimensions"
    %94 = attribute = array<i64>
    %95 = apply_native_constraint "field_or"(%9, %93, %94 : !pdl.attribute, !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %96 = apply_native_constraint "concat"(%92, %95 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %97 = apply_native_constraint "gather"(%74, %96 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %98 = apply_native_constraint "gather"(%82, %89 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %99 = apply_native_constraint "without"(%82, %98 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %100 = apply_native_constraint "concat"(%97, %99 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %101 = attribute = 0 : i64
    %102 = apply_native_constraint "length"(%82 : !pdl.attribute) : !pdl.attribute
    %103 = apply_native_constraint "iota"(%101, %102 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %104 = apply_native_constraint "without"(%103, %89 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %105 = apply_native_constraint "concat"(%89, %104 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %106 = apply_native_constraint "inverse"(%105 : !pdl.attribute) : !pdl.attribute
    %107 = apply_native_constraint "gather"(%100, %106 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %108 = attribute = "lhs_batching_dimensions"
    %109 = attribute = array<i64>
    %110 = apply_native_constraint "field_or"(%9, %108, %109 : !pdl.attribute, !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %111 = apply_native_constraint "gather"(%74, %110 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %112 = apply_native_constraint "without"(%74, %107 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %113 = apply_native_constraint "without"(%107, %74 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %114 = apply_native_constraint "concat"(%112, %113 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %115 = apply_native_constraint "concat"(%111, %114 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %116 = apply_native_constraint "shape_of"(%2 : !pdl.type) : !pdl.attribute
    %117 = apply_native_constraint "concat"(%77, %116 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %118 = apply_native_constraint "without"(%66, %115 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %119 = apply_native_constraint "concat"(%115, %118 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %120 = apply_native_constraint "without"(%35, %107 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %121 = apply_native_constraint "without"(%35, %120 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %122 = apply_native_constraint "without"(%121, %119 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %123 = apply_native_constraint "length"(%122 : !pdl.attribute) : !pdl.attribute
    %124 = attribute = 0 : i64
    apply_native_constraint "cmpi_ne"(%123, %124 : !pdl.attribute, !pdl.attribute)
    %125 = apply_native_constraint "without"(%35, %107 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %126 = apply_native_constraint "without"(%35, %125 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %127 = apply_native_constraint "without"(%119, %126 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %128 = apply_native_constraint "without"(%119, %127 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %129 = apply_native_constraint "without"(%35, %107 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %130 = apply_native_constraint "without"(%35, %129 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %131 = apply_native_constraint "without"(%130, %119 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %132 = attribute = "stablehlo.dot"
    %133 = attribute = "lhs_batching_dimensions"
    %134 = apply_native_constraint "positions"(%35, %128 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %135 = attribute = "rhs_batching_dimensions"
    %136 = apply_native_constraint "positions"(%107, %128 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %137 = attribute = "lhs_contracting_dimensions"
    %138 = apply_native_constraint "positions"(%35, %131 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %139 = attribute = "rhs_contracting_dimensions"
    %140 = apply_native_constraint "positions"(%107, %131 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %141 = apply_native_constraint "make_attribute"(%132, %133, %134, %135, %136, %137, %138, %139, %140 : !pdl.attribute, !pdl.attribute, !pdl.attribute, !pdl.attribute, !pdl.attribute, !pdl.attribute, !pdl.attribute, !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %142 = apply_native_constraint "without"(%35, %107 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %143 = apply_native_constraint "without"(%35, %142 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %144 = apply_native_constraint "without"(%119, %143 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %145 = apply_native_constraint "without"(%119, %144 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %146 = apply_native_constraint "without"(%35, %107 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %147 = apply_native_constraint "without"(%107, %35 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %148 = apply_native_constraint "concat"(%146, %147 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %149 = apply_native_constraint "concat"(%145, %148 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %150 = apply_native_constraint "gather"(%117, %149 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %151 = apply_native_constraint "with_shape"(%4, %150 : !pdl.type, !pdl.attribute) : !pdl.type
    %152 = apply_native_constraint "without"(%66, %149 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %153 = apply_native_constraint "without"(%66, %152 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %154 = apply_native_constraint "without"(%115, %153 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %155 = apply_native_constraint "without"(%115, %154 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %156 = apply_native_constraint "without"(%66, %149 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %157 = apply_native_constraint "without"(%66, %156 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %158 = apply_native_constraint "without"(%157, %115 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %159 = attribute = "stablehlo.dot"
    %160 = attribute = "lhs_batching_dimensions"
    %161 = apply_native_constraint "positions"(%66, %155 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %162 = attribute = "rhs_batching_dimensions"
    %163 = apply_native_constraint "positions"(%149, %155 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %164 = attribute = "lhs_contracting_dimensions"
    %165 = apply_native_constraint "positions"(%66, %158 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %166 = attribute = "rhs_contracting_dimensions"
    %167 = apply_native_constraint "positions"(%149, %158 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %168 = apply_native_constraint "make_attribute"(%159, %160, %161, %162, %163, %164, %165, %166, %167 : !pdl.attribute, !pdl.attribute, !pdl.attribute, !pdl.attribute, !pdl.attribute, !pdl.attribute, !pdl.attribute, !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %169 = apply_native_constraint "without"(%66, %149 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %170 = apply_native_constraint "without"(%66, %169 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %171 = apply_native_constraint "without"(%115, %170 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %172 = apply_native_constraint "without"(%115, %171 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %173 = apply_native_constraint "without"(%66, %149 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %174 = apply_native_constraint "without"(%149, %66 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %175 = apply_native_constraint "concat"(%173, %174 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %176 = apply_native_constraint "concat"(%172, %175 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %177 = apply_native_constraint "gather"(%117, %176 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %178 = apply_native_constraint "with_shape"(%4, %177 : !pdl.type, !pdl.attribute) : !pdl.type
    %179 = apply_native_constraint "positions"(%176, %115 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    rewrite %13 {
      %180 = operation "stablehlo.dot_general"(%5, %7 : !pdl.value, !pdl.value)  {"dot_dimension_numbers" = %141, "precision_config" = %10} -> (%151 : !pdl.type)
      %181 = result 0 of %180
      %182 = operation "stablehlo.dot_general"(%6, %181 : !pdl.value, !pdl.value)  {"dot_dimension_numbers" = %168, "precision_config" = %10} -> (%178 : !pdl.type)
      %183 = result 0 of %182
      %184 = operation "stablehlo.transpose"(%183 : !pdl.value)  {"permutation" = %179} -> (%4 : !pdl.type)
      replace %13 with %184
    }
  }
  pdl.pattern @regroup_left_across : benefit(0) {
    %0 = type
    %1 = type
    %2 = type
    %3 = type
    %4 = type
    %5 = operand : %0
    %6 = operand : %1
    %7 = operand : %2
    %8 = attribute
    %9 = attribute
    %10 = attribute
    %11 = operation "stablehlo.dot_general"(%5, %6 : !pdl.value, !pdl.value)  {"dot_dimension_numbers" = %8, "precision_config" = %10} -> (%3 : !pdl.type)
    %12 = result 0 of %11
    %13 = operation "stablehlo.dot_general"(%7, %12 : !pdl.value, !pdl.value)  {"dot_dimension_numbers" = %9, "precision_config" = %10} -> (%4 : !pdl.type)
    %14 = attribute = "algorithm"
    apply_native_constraint "lacks_attribute"(%11, %14 : !pdl.operation, !pdl.attribute)
    %15 = attribute = 0 : i64
    %16 = apply_native_constraint "at"(%10, %15 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %17 = attribute = 1 : i64
    %18 = apply_native_constraint "at"(%10, %17 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    apply_native_constraint "same_attribute"(%16, %18 : !pdl.attribute, !pdl.attribute)
    %19 = apply_native_constraint "element_type"(%0 : !pdl.type) : !pdl.type
    %20 = apply_native_constraint "element_type"(%3 : !pdl.type) : !pdl.type
    apply_native_constraint "same_type"(%19, %20 : !pdl.type, !pdl.type)
    %21 = apply_native_constraint "element_type"(%1 : !pdl.type) : !pdl.type
    %22 = apply_native_constraint "element_type"(%3 : !pdl.type) : !pdl.type
    apply_native_constraint "same_type"(%21, %22 : !pdl.type, !pdl.type)
    %23 = attribute = "algorithm"
    apply_native_constraint "lacks_attribute"(%13, %23 : !pdl.operation, !pdl.attribute)
    %24 = attribute = 0 : i64
    %25 = apply_native_constraint "at"(%10, %24 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %26 = attribute = 1 : i64
    %27 = apply_native_constraint "at"(%10, %26 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    apply_native_constraint "same_attribute"(%25, %27 : !pdl.attribute, !pdl.attribute)
    %28 = apply_native_constraint "element_type"(%2 : !pdl.type) : !pdl.type
    %29 = apply_native_constraint "element_type"(%4 : !pdl.type) : !pdl.type
    apply_native_constraint "same_type"(%28, %29 : !pdl.type, !pdl.type)
    %30 = apply_native_constraint "element_type"(%3 : !pdl.type) : !pdl.type
    %31 = apply_native_constraint "element_type"(%4 : !pdl.type) : !pdl.type
    apply_native_constraint "same_type"(%30, %31 : !pdl.type, !pdl.type)
    %32 = apply_native_constraint "shape_of"(%0 : !pdl.type) : !pdl.attribute
    %33 = attribute = 0 : i64
    %34 = apply_native_constraint "length"(%32 : !pdl.attribute) : !pdl.attribute
    %35 = apply_native_constraint "iota"(%33, %34 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %36 = apply_native_constraint "shape_of"(%0 : !pdl.type) : !pdl.attribute
    %37 = apply_native_constraint "length"(%36 : !pdl.attribute) : !pdl.attribute
    %38 = apply_native_constraint "shape_of"(%1 : !pdl.type) : !pdl.attribute
    %39 = apply_native_constraint "concat"(%36, %38 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %40 = apply_native_constraint "length"(%39 : !pdl.attribute) : !pdl.attribute
    %41 = apply_native_constraint "iota"(%37, %40 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %42 = attribute = "rhs_batching_dimensions"
    %43 = attribute = array<i64>
    %44 = apply_native_constraint "field_or"(%8, %42, %43 : !pdl.attribute, !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %45 = attribute = "rhs_contracting_dimensions"
    %46 = attribute = array<i64>
    %47 = apply_native_constraint "field_or"(%8, %45, %46 : !pdl.attribute, !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %48 = apply_native_constraint "concat"(%44, %47 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %49 = attribute = "lhs_batching_dimensions"
    %50 = attribute = array<i64>
    %51 = apply_native_constraint "field_or"(%8, %49, %50 : !pdl.attribute, !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %52 = attribute = "lhs_contracting_dimensions"
    %53 = attribute = array<i64>
    %54 = apply_native_constraint "field_or"(%8, %52, %53 : !pdl.attribute, !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %55 = apply_native_constraint "concat"(%51, %54 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %56 = apply_native_constraint "gather"(%35, %55 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %57 = apply_native_constraint "gather"(%41, %48 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %58 = apply_native_constraint "without"(%41, %57 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %59 = apply_native_constraint "concat"(%56, %58 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %60 = attribute = 0 : i64
    %61 = apply_native_constraint "length"(%41 : !pdl.attribute) : !pdl.attribute
    %62 = apply_native_constraint "iota"(%60, %61 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %63 = apply_native_constraint "without"(%62, %48 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %64 = apply_native_constraint "concat"(%48, %63 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %65 = apply_native_constraint "inverse"(%64 : !pdl.attribute) : !pdl.attribute
    %66 = apply_native_constraint "gather"(%59, %65 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %67 = attribute = "lhs_batching_dimensions"
    %68 = attribute = array<i64>
    %69 = apply_native_constraint "field_or"(%8, %67, %68 : !pdl.attribute, !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %70 = apply_native_constraint "gather"(%35, %69 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %71 = apply_native_constraint "without"(%35, %66 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %72 = apply_native_constraint "without"(%66, %35 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %73 = apply_native_constraint "concat"(%71, %72 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %74 = apply_native_constraint "concat"(%70, %73 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %75 = apply_native_constraint "shape_of"(%0 : !pdl.type) : !pdl.attribute
    %76 = apply_native_constraint "shape_of"(%1 : !pdl.type) : !pdl.attribute
    %77 = apply_native_constraint "concat"(%75, %76 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %78 = apply_native_constraint "length"(%77 : !pdl.attribute) : !pdl.attribute
    %79 = apply_native_constraint "shape_of"(%2 : !pdl.type) : !pdl.attribute
    %80 = apply_native_constraint "concat"(%77, %79 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %81 = apply_native_constraint "length"(%80 : !pdl.attribute) : !pdl.attribute
    %82 = apply_native_constraint "iota"(%78, %81 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %83 = attribute = "lhs_batching_dimensions"
    %84 = attribute = array<i64>
    %85 = apply_native_constraint "field_or"(%9, %83, %84 : !pdl.attribute, !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %86 = attribute = "lhs_contracting_dimensions"
    %87 = attribute = array<i64>
    %88 = apply_native_constraint "field_or"(%9, %86, %87 : !pdl.attribute, !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %89 = apply_native_constraint "concat"(%85, %88 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %90 = attribute = "rhs_batching_dimensions"
    %91 = attribute = array<i64>
    %92 = apply_native_constraint "field_or"(%9, %90, %91 : !pdl.attribute, !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %93 = attribute = "rhs_contracting_dimensions"
    %94 = attribute = array<i64>
    %95 = apply_native_constraint "field_or"(%9, %93, %94 : !pdl.attribute, !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %96 = apply_native_constraint "concat"(%92, %95 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %97 = apply_native_constraint "gather"(%74, %96 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %98 = apply_native_constraint "gather"(%82, %89 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %99 = apply_native_constraint "without"(%82, %98 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %100 = apply_native_constraint "concat"(%97, %99 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %101 = attribute = 0 : i64
    %102 = apply_native_constraint "length"(%82 : !pdl.attribute) : !pdl.attribute
    %103 = apply_native_constraint "iota"(%101, %102 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %104 = apply_native_constraint "without"(%103, %89 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %105 = apply_native_constraint "concat"(%89, %104 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %106 = apply_native_constraint "inverse"(%105 : !pdl.attribute) : !pdl.attribute
    %107 = apply_native_constraint "gather"(%100, %106 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %108 = attribute = "lhs_batching_dimensions"
    %109 = attribute = array<i64>
    %110 = apply_native_constraint "field_or"(%9, %108, %109 : !pdl.attribute, !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %111 = apply_native_constraint "gather"(%107, %110 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %112 = apply_native_constraint "without"(%107, %74 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %113 = apply_native_constraint "without"(%74, %107 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %114 = apply_native_constraint "concat"(%112, %113 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %115 = apply_native_constraint "concat"(%111, %114 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %116 = apply_native_constraint "shape_of"(%2 : !pdl.type) : !pdl.attribute
    %117 = apply_native_constraint "concat"(%77, %116 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %118 = apply_native_constraint "without"(%35, %115 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %119 = apply_native_constraint "concat"(%115, %118 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %120 = apply_native_constraint "without"(%107, %66 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %121 = apply_native_constraint "without"(%107, %120 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %122 = apply_native_constraint "without"(%121, %119 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %123 = apply_native_constraint "length"(%122 : !pdl.attribute) : !pdl.attribute
    %124 = attribute = 0 : i64
    apply_native_constraint "cmpi_ne"(%123, %124 : !pdl.attribute, !pdl.attribute)
    %125 = apply_native_constraint "without"(%107, %66 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %126 = apply_native_constraint "without"(%107, %125 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %127 = apply_native_constraint "without"(%119, %126 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %128 = apply_native_constraint "without"(%119, %127 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %129 = apply_native_constraint "without"(%107, %66 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %130 = apply_native_constraint "without"(%107, %129 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %131 = apply_native_constraint "without"(%130, %119 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %132 = attribute = "stablehlo.dot"
    %133 = attribute = "lhs_batching_dimensions"
    %134 = apply_native_constraint "positions"(%107, %128 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %135 = attribute = "rhs_batching_dimensions"
    %136 = apply_native_constraint "positions"(%66, %128 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %137 = attribute = "lhs_contracting_dimensions"
    %138 = apply_native_constraint "positions"(%107, %131 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %139 = attribute = "rhs_contracting_dimensions"
    %140 = apply_native_constraint "positions"(%66, %131 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %141 = apply_native_constraint "make_attribute"(%132, %133, %134, %135, %136, %137, %138, %139, %140 : !pdl.attribute, !pdl.attribute, !pdl.attribute, !pdl.attribute, !pdl.attribute, !pdl.attribute, !pdl.attribute, !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %142 = apply_native_constraint "without"(%107, %66 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %143 = apply_native_constraint "without"(%107, %142 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %144 = apply_native_constraint "without"(%119, %143 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %145 = apply_native_constraint "without"(%119, %144 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %146 = apply_native_constraint "without"(%107, %66 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %147 = apply_native_constraint "without"(%66, %107 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %148 = apply_native_constraint "concat"(%146, %147 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %149 = apply_native_constraint "concat"(%145, %148 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %150 = apply_native_constraint "gather"(%117, %149 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %151 = apply_native_constraint "with_shape"(%4, %150 : !pdl.type, !pdl.attribute) : !pdl.type
    %152 = apply_native_constraint "without"(%149, %35 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %153 = apply_native_constraint "without"(%149, %152 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %154 = apply_native_constraint "without"(%115, %153 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %155 = apply_native_constraint "without"(%115, %154 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %156 = apply_native_constraint "without"(%149, %35 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %157 = apply_native_constraint "without"(%149, %156 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %158 = apply_native_constraint "without"(%157, %115 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %159 = attribute = "stablehlo.dot"
    %160 = attribute = "lhs_batching_dimensions"
    %161 = apply_native_constraint "positions"(%149, %155 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %162 = attribute = "rhs_batching_dimensions"
    %163 = apply_native_constraint "positions"(%35, %155 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %164 = attribute = "lhs_contracting_dimensions"
    %165 = apply_native_constraint "positions"(%149, %158 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %166 = attribute = "rhs_contracting_dimensions"
    %167 = apply_native_constraint "positions"(%35, %158 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %168 = apply_native_constraint "make_attribute"(%159, %160, %161, %162, %163, %164, %165, %166, %167 : !pdl.attribute, !pdl.attribute, !pdl.attribute, !pdl.attribute, !pdl.attribute, !pdl.attribute, !pdl.attribute, !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %169 = apply_native_constraint "without"(%149, %35 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %170 = apply_native_constraint "without"(%149, %169 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %171 = apply_native_constraint "without"(%115, %170 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %172 = apply_native_constraint "without"(%115, %171 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %173 = apply_native_constraint "without"(%149, %35 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %174 = apply_native_constraint "without"(%35, %149 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %175 = apply_native_constraint "concat"(%173, %174 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %176 = apply_native_constraint "concat"(%172, %175 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %177 = apply_native_constraint "gather"(%117, %176 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %178 = apply_native_constraint "with_shape"(%4, %177 : !pdl.type, !pdl.attribute) : !pdl.type
    %179 = apply_native_constraint "positions"(%176, %115 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    rewrite %13 {
      %180 = operation "stablehlo.dot_general"(%7, %6 : !pdl.value, !pdl.value)  {"dot_dimension_numbers" = %141, "precision_config" = %10} -> (%151 : !pdl.type)
      %181 = result 0 of %180
      %182 = operation "stablehlo.dot_general"(%181, %5 : !pdl.value, !pdl.value)  {"dot_dimension_numbers" = %168, "precision_config" = %10} -> (%178 : !pdl.type)
      %183 = result 0 of %182
      %184 = operation "stablehlo.transpose"(%183 : !pdl.value)  {"permutation" = %179} -> (%4 : !pdl.type)
      replace %13 with %184
    }
  }
  pdl.pattern @transpose_by_identity : benefit(0) {
    %0 = type
    %1 = operand : %0
    %2 = attribute
    %3 = operation "stablehlo.transpose"(%1 : !pdl.value)  {"permutation" = %2} -> (%0 : !pdl.type)
    apply_native_constraint "is_identity"(%2 : !pdl.attribute)
    rewrite %3 {
      replace %3 with(%1 : !pdl.value)
    }
  }
  pdl.pattern @transpose_twice : benefit(0) {
    %0 = operand
    %1 = attribute
    %2 = types
    %3 = operation "stablehlo.transpose"(%0 : !pdl.value)  {"permutation" = %1} -> (%2 : !pdl.range<type>)
    %4 = result 0 of %3
    %5 = attribute
    %6 = type
    %7 = operation "stablehlo.transpose"(%4 : !pdl.value)  {"permutation" = %5} -> (%6 : !pdl.type)
    %8 = apply_native_constraint "gather"(%1, %5 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    rewrite %7 {
      %9 = operation "stablehlo.transpose"(%0 : !pdl.value)  {"permutation" = %8} -> (%6 : !pdl.type)
      replace %7 with %9
    }
  }
  pdl.pattern @product_of_transposed_lhs : benefit(0) {
    %0 = type
    %1 = type
    %2 = type
    %3 = operand : %1
    %4 = attribute
    %5 = attribute
    %6 = operand
    %7 = attribute
    %8 = operation "stablehlo.transpose"(%6 : !pdl.value)  {"permutation" = %7} -> (%0 : !pdl.type)
    %9 = result 0 of %8
    %10 = operation "stablehlo.dot_general"(%9, %3 : !pdl.value, !pdl.value)  {"dot_dimension_numbers" = %4, "precision_config" = %5} -> (%2 : !pdl.type)
    %11 = attribute = "algorithm"
    apply_native_constraint "lacks_attribute"(%10, %11 : !pdl.operation, !pdl.attribute)
    %12 = attribute = 0 : i64
    %13 = apply_native_constraint "at"(%5, %12 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %14 = attribute = 1 : i64
    %15 = apply_native_constraint "at"(%5, %14 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    apply_native_constraint "same_attribute"(%13, %15 : !pdl.attribute, !pdl.attribute)
    %16 = apply_native_constraint "element_type"(%0 : !pdl.type) : !pdl.type
    %17 = apply_native_constraint "element_type"(%2 : !pdl.type) : !pdl.type
    apply_native_constraint "same_type"(%16, %17 : !pdl.type, !pdl.type)
    %18 = apply_native_constraint "element_type"(%1 : !pdl.type) : !pdl.type
    %19 = apply_native_constraint "element_type"(%2 : !pdl.type) : !pdl.type
    apply_native_constraint "same_type"(%18, %19 : !pdl.type, !pdl.type)
    %20 = apply_native_constraint "shape_of"(%0 : !pdl.type) : !pdl.attribute
    %21 = attribute = 0 : i64
    %22 = apply_native_constraint "length"(%20 : !pdl.attribute) : !pdl.attribute
    %23 = apply_native_constraint "iota"(%21, %22 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %24 = apply_native_constraint "shape_of"(%0 : !pdl.type) : !pdl.attribute
    %25 = apply_native_constraint "length"(%24 : !pdl.attribute) : !pdl.attribute
    %26 = apply_native_constraint "shape_of"(%1 : !pdl.type) : !pdl.attribute
    %27 = apply_native_constraint "concat"(%24, %26 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %28 = apply_native_constraint "length"(%27 : !pdl.attribute) : !pdl.attribute
    %29 = apply_native_constraint "iota"(%25, %28 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %30 = attribute = "rhs_batching_dimensions"
    %31 = attribute = array<i64>
    %32 = apply_native_constraint "field_or"(%4, %30, %31 : !pdl.attribute, !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %33 = attribute = "rhs_contracting_dimensions"
    %34 = attribute = array<i64>
    %35 = apply_native_constraint "field_or"(%4, %33, %34 : !pdl.attribute, !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %36 = apply_native_constraint "concat"(%32, %35 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %37 = attribute = "lhs_batching_dimensions"
    %38 = attribute = array<i64>
    %39 = apply_native_constraint "field_or"(%4, %37, %38 : !pdl.attribute, !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %40 = attribute = "lhs_contracting_dimensions"
    %41 = attribute = array<i64>
    %42 = apply_native_constraint "field_or"(%4, %40, %41 : !pdl.attribute, !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %43 = apply_native_constraint "concat"(%39, %42 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %44 = apply_native_constraint "gather"(%23, %43 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %45 = apply_native_constraint "gather"(%29, %36 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %46 = apply_native_constraint "without"(%29, %45 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %47 = apply_native_constraint "concat"(%44, %46 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %48 = attribute = 0 : i64
    %49 = apply_native_constraint "length"(%29 : !pdl.attribute) : !pdl.attribute
    %50 = apply_native_constraint "iota"(%48, %49 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %51 = apply_native_constraint "without"(%50, %36 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %52 = apply_native_constraint "concat"(%36, %51 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %53 = apply_native_constraint "inverse"(%52 : !pdl.attribute) : !pdl.attribute
    %54 = apply_native_constraint "gather"(%47, %53 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %55 = attribute = "lhs_batching_dimensions"
    %56 = attribute = array<i64>
    %57 = apply_native_constraint "field_or"(%4, %55, %56 : !pdl.attribute, !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %58 = apply_native_constraint "gather"(%23, %57 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %59 = apply_native_constraint "without"(%23, %54 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %60 = apply_native_constraint "without"(%54, %23 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %61 = apply_native_constraint "concat"(%59, %60 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %62 = apply_native_constraint "concat"(%58, %61 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %63 = apply_native_constraint "shape_of"(%0 : !pdl.type) : !pdl.attribute
    %64 = apply_native_constraint "shape_of"(%1 : !pdl.type) : !pdl.attribute
    %65 = apply_native_constraint "concat"(%63, %64 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %66 = apply_native_constraint "inverse"(%7 : !pdl.attribute) : !pdl.attribute
    %67 = apply_native_constraint "gather"(%23, %66 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %68 = apply_native_constraint "without"(%67, %54 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %69 = apply_native_constraint "without"(%67, %68 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %70 = apply_native_constraint "without"(%62, %69 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %71 = apply_native_constraint "without"(%62, %70 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %72 = apply_native_constraint "without"(%67, %54 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %73 = apply_native_constraint "without"(%67, %72 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %74 = apply_native_constraint "without"(%73, %62 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %75 = attribute = "stablehlo.dot"
    %76 = attribute = "lhs_batching_dimensions"
    %77 = apply_native_constraint "positions"(%67, %71 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %78 = attribute = "rhs_batching_dimensions"
    %79 = apply_native_constraint "positions"(%54, %71 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %80 = attribute = "lhs_contracting_dimensions"
    %81 = apply_native_constraint "positions"(%67, %74 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %82 = attribute = "rhs_contracting_dimensions"
    %83 = apply_native_constraint "positions"(%54, %74 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %84 = apply_native_constraint "make_attribute"(%75, %76, %77, %78, %79, %80, %81, %82, %83 : !pdl.attribute, !pdl.attribute, !pdl.attribute, !pdl.attribute, !pdl.attribute, !pdl.attribute, !pdl.attribute, !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %85 = apply_native_constraint "without"(%67, %54 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %86 = apply_native_constraint "without"(%67, %85 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %87 = apply_native_constraint "without"(%62, %86 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %88 = apply_native_constraint "without"(%62, %87 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %89 = apply_native_constraint "without"(%67, %54 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %90 = apply_native_constraint "without"(%54, %67 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %91 = apply_native_constraint "concat"(%89, %90 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %92 = apply_native_constraint "concat"(%88, %91 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %93 = apply_native_constraint "gather"(%65, %92 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %94 = apply_native_constraint "with_shape"(%2, %93 : !pdl.type, !pdl.attribute) : !pdl.type
    %95 = apply_native_constraint "positions"(%92, %62 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    rewrite %10 {
      %96 = operation "stablehlo.dot_general"(%6, %3 : !pdl.value, !pdl.value)  {"dot_dimension_numbers" = %84, "precision_config" = %5} -> (%94 : !pdl.type)
      %97 = result 0 of %96
      %98 = operation "stablehlo.transpose"(%97 : !pdl.value)  {"permutation" = %95} -> (%2 : !pdl.type)
      replace %10 with %98
    }
  }
  pdl.pattern @product_of_transposed_rhs : benefit(0) {
    %0 = type
    %1 = type
    %2 = type
    %3 = operand : %0
    %4 = attribute
    %5 = attribute
    %6 = operand
    %7 = attribute
    %8 = operation "stablehlo.transpose"(%6 : !pdl.value)  {"permutation" = %7} -> (%1 : !pdl.type)
    %9 = result 0 of %8
    %10 = operation "stablehlo.dot_general"(%3, %9 : !pdl.value, !pdl.value)  {"dot_dimension_numbers" = %4, "precision_config" = %5} -> (%2 : !pdl.type)
    %11 = attribute = "algorithm"
    apply_native_constraint "lacks_attribute"(%10, %11 : !pdl.operation, !pdl.attribute)
    %12 = attribute = 0 : i64
    %13 = apply_native_constraint "at"(%5, %12 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %14 = attribute = 1 : i64
    %15 = apply_native_constraint "at"(%5, %14 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    apply_native_constraint "same_attribute"(%13, %15 : !pdl.attribute, !pdl.attribute)
    %16 = apply_native_constraint "element_type"(%0 : !pdl.type) : !pdl.type
    %17 = apply_native_constraint "element_type"(%2 : !pdl.type) : !pdl.type
    apply_native_constraint "same_type"(%16, %17 : !pdl.type, !pdl.type)
    %18 = apply_native_constraint "element_type"(%1 : !pdl.type) : !pdl.type
    %19 = apply_native_constraint "element_type"(%2 : !pdl.type) : !pdl.type
    apply_native_constraint "same_type"(%18, %19 : !pdl.type, !pdl.type)
    %20 = apply_native_constraint "shape_of"(%0 : !pdl.type) : !pdl.attribute
    %21 = attribute = 0 : i64
    %22 = apply_native_constraint "length"(%20 : !pdl.attribute) : !pdl.attribute
    %23 = apply_native_constraint "iota"(%21, %22 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %24 = apply_native_constraint "shape_of"(%0 : !pdl.type) : !pdl.attribute
    %25 = apply_native_constraint "length"(%24 : !pdl.attribute) : !pdl.attribute
    %26 = apply_native_constraint "shape_of"(%1 : !pdl.type) : !pdl.attribute
    %27 = apply_native_constraint "concat"(%24, %26 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %28 = apply_native_constraint "length"(%27 : !pdl.attribute) : !pdl.attribute
    %29 = apply_native_constraint "iota"(%25, %28 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %30 = attribute = "rhs_batching_dimensions"
    %31 = attribute = array<i64>
    %32 = apply_native_constraint "field_or"(%4, %30, %31 : !pdl.attribute, !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %33 = attribute = "rhs_contracting_dimensions"
    %34 = attribute = array<i64>
    %35 = apply_native_constraint "field_or"(%4, %33, %34 : !pdl.attribute, !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %36 = apply_native_constraint "concat"(%32, %35 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %37 = attribute = "lhs_batching_dimensions"
    %38 = attribute = array<i64>
    %39 = apply_native_constraint "field_or"(%4, %37, %38 : !pdl.attribute, !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %40 = attribute = "lhs_contracting_dimensions"
    %41 = attribute = array<i64>
    %42 = apply_native_constraint "field_or"(%4, %40, %41 : !pdl.attribute, !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %43 = apply_native_constraint "concat"(%39, %42 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %44 = apply_native_constraint "gather"(%23, %43 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %45 = apply_native_constraint "gather"(%29, %36 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %46 = apply_native_constraint "without"(%29, %45 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %47 = apply_native_constraint "concat"(%44, %46 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %48 = attribute = 0 : i64
    %49 = apply_native_constraint "length"(%29 : !pdl.attribute) : !pdl.attribute
    %50 = apply_native_constraint "iota"(%48, %49 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %51 = apply_native_constraint "without"(%50, %36 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %52 = apply_native_constraint "concat"(%36, %51 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %53 = apply_native_constraint "inverse"(%52 : !pdl.attribute) : !pdl.attribute
    %54 = apply_native_constraint "gather"(%47, %53 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %55 = attribute = "lhs_batching_dimensions"
    %56 = attribute = array<i64>
    %57 = apply_native_constraint "field_or"(%4, %55, %56 : !pdl.attribute, !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %58 = apply_native_constraint "gather"(%23, %57 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %59 = apply_native_constraint "without"(%23, %54 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %60 = apply_native_constraint "without"(%54, %23 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %61 = apply_native_constraint "concat"(%59, %60 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %62 = apply_native_constraint "concat"(%58, %61 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %63 = apply_native_constraint "shape_of"(%0 : !pdl.type) : !pdl.attribute
    %64 = apply_native_constraint "shape_of"(%1 : !pdl.type) : !pdl.attribute
    %65 = apply_native_constraint "concat"(%63, %64 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %66 = apply_native_constraint "inverse"(%7 : !pdl.attribute) : !pdl.attribute
    %67 = apply_native_constraint "gather"(%54, %66 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %68 = apply_native_constraint "without"(%23, %67 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %69 = apply_native_constraint "without"(%23, %68 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %70 = apply_native_constraint "without"(%62, %69 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %71 = apply_native_constraint "without"(%62, %70 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %72 = apply_native_constraint "without"(%23, %67 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %73 = apply_native_constraint "without"(%23, %72 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %74 = apply_native_constraint "without"(%73, %62 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %75 = attribute = "stablehlo.dot"
    %76 = attribute = "lhs_batching_dimensions"
    %77 = apply_native_constraint "positions"(%23, %71 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %78 = attribute = "rhs_batching_dimensions"
    %79 = apply_native_constraint "positions"(%67, %71 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %80 = attribute = "lhs_contracting_dimensions"
    %81 = apply_native_constraint "positions"(%23, %74 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %82 = attribute = "rhs_contracting_dimensions"
    %83 = apply_native_constraint "positions"(%67, %74 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %84 = apply_native_constraint "make_attribute"(%75, %76, %77, %78, %79, %80, %81, %82, %83 : !pdl.attribute, !pdl.attribute, !pdl.attribute, !pdl.attribute, !pdl.attribute, !pdl.attribute, !pdl.attribute, !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %85 = apply_native_constraint "without"(%23, %67 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %86 = apply_native_constraint "without"(%23, %85 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %87 = apply_native_constraint "without"(%62, %86 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %88 = apply_native_constraint "without"(%62, %87 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %89 = apply_native_constraint "without"(%23, %67 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %90 = apply_native_constraint "without"(%67, %23 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %91 = apply_native_constraint "concat"(%89, %90 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %92 = apply_native_constraint "concat"(%88, %91 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %93 = apply_native_constraint "gather"(%65, %92 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %94 = apply_native_constraint "with_shape"(%2, %93 : !pdl.type, !pdl.attribute) : !pdl.type
    %95 = apply_native_constraint "positions"(%92, %62 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    rewrite %10 {
      %96 = operation "stablehlo.dot_general"(%3, %6 : !pdl.value, !pdl.value)  {"dot_dimension_numbers" = %84, "precision_config" = %5} -> (%94 : !pdl.type)
      %97 = result 0 of %96
      %98 = operation "stablehlo.transpose"(%97 : !pdl.value)  {"permutation" = %95} -> (%2 : !pdl.type)
      replace %10 with %98
    }
  }
  pdl.pattern @transposed_product : benefit(0) {
    %0 = type
    %1 = type
    %2 = type
    %3 = operand : %0
    %4 = operand : %1
    %5 = attribute
    %6 = attribute
    %7 = operation "stablehlo.dot_general"(%3, %4 : !pdl.value, !pdl.value)  {"dot_dimension_numbers" = %5, "precision_config" = %6} -> (%2 : !pdl.type)
    %8 = result 0 of %7
    %9 = attribute
    %10 = type
    %11 = operation "stablehlo.transpose"(%8 : !pdl.value)  {"permutation" = %9} -> (%10 : !pdl.type)
    %12 = attribute = "algorithm"
    apply_native_constraint "lacks_attribute"(%7, %12 : !pdl.operation, !pdl.attribute)
    %13 = attribute = 0 : i64
    %14 = apply_native_constraint "at"(%6, %13 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %15 = attribute = 1 : i64
    %16 = apply_native_constraint "at"(%6, %15 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    apply_native_constraint "same_attribute"(%14, %16 : !pdl.attribute, !pdl.attribute)
    %17 = apply_native_constraint "element_type"(%0 : !pdl.type) : !pdl.type
    %18 = apply_native_constraint "element_type"(%2 : !pdl.type) : !pdl.type
    apply_native_constraint "same_type"(%17, %18 : !pdl.type, !pdl.type)
    %19 = apply_native_constraint "element_type"(%1 : !pdl.type) : !pdl.type
    %20 = apply_native_constraint "element_type"(%2 : !pdl.type) : !pdl.type
    apply_native_constraint "same_type"(%19, %20 : !pdl.type, !pdl.type)
    %21 = apply_native_constraint "shape_of"(%0 : !pdl.type) : !pdl.attribute
    %22 = attribute = 0 : i64
    %23 = apply_native_constraint "length"(%21 : !pdl.attribute) : !pdl.attribute
    %24 = apply_native_constraint "iota"(%22, %23 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %25 = apply_native_constraint "shape_of"(%0 : !pdl.type) : !pdl.attribute
    %26 = apply_native_constraint "length"(%25 : !pdl.attribute) : !pdl.attribute
    %27 = apply_native_constraint "shape_of"(%1 : !pdl.type) : !pdl.attribute
    %28 = apply_native_constraint "concat"(%25, %27 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %29 = apply_native_constraint "length"(%28 : !pdl.attribute) : !pdl.attribute
    %30 = apply_native_constraint "iota"(%26, %29 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %31 = attribute = "rhs_batching_dimensions"
    %32 = attribute = array<i64>
    %33 = apply_native_constraint "field_or"(%5, %31, %32 : !pdl.attribute, !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %34 = attribute = "rhs_contracting_dimensions"
    %35 = attribute = array<i64>
    %36 = apply_native_constraint "field_or"(%5, %34, %35 : !pdl.attribute, !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %37 = apply_native_constraint "concat"(%33, %36 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %38 = attribute = "lhs_batching_dimensions"
    %39 = attribute = array<i64>
    %40 = apply_native_constraint "field_or"(%5, %38, %39 : !pdl.attribute, !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %41 = attribute = "lhs_contracting_dimensions"
    %42 = attribute = array<i64>
    %43 = apply_native_constraint "field_or"(%5, %41, %42 : !pdl.attribute, !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %44 = apply_native_constraint "concat"(%40, %43 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %45 = apply_native_constraint "gather"(%24, %44 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %46 = apply_native_constraint "gather"(%30, %37 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %47 = apply_native_constraint "without"(%30, %46 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %48 = apply_native_constraint "concat"(%45, %47 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %49 = attribute = 0 : i64
    %50 = apply_native_constraint "length"(%30 : !pdl.attribute) : !pdl.attribute
    %51 = apply_native_constraint "iota"(%49, %50 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %52 = apply_native_constraint "without"(%51, %37 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %53 = apply_native_constraint "concat"(%37, %52 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %54 = apply_native_constraint "inverse"(%53 : !pdl.attribute) : !pdl.attribute
    %55 = apply_native_constraint "gather"(%48, %54 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %56 = attribute = "lhs_batching_dimensions"
    %57 = attribute = array<i64>
    %58 = apply_native_constraint "field_or"(%5, %56, %57 : !pdl.attribute, !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %59 = apply_native_constraint "gather"(%24, %58 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %60 = apply_native_constraint "without"(%24, %55 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %61 = apply_native_constraint "without"(%55, %24 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %62 = apply_native_constraint "concat"(%60, %61 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %63 = apply_native_constraint "concat"(%59, %62 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %64 = apply_native_constraint "shape_of"(%0 : !pdl.type) : !pdl.attribute
    %65 = apply_native_constraint "shape_of"(%1 : !pdl.type) : !pdl.attribute
    %66 = apply_native_constraint "concat"(%64, %65 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %67 = apply_native_constraint "gather"(%63, %9 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %68 = apply_native_constraint "without"(%55, %24 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %69 = apply_native_constraint "without"(%55, %68 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %70 = apply_native_constraint "without"(%67, %69 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %71 = apply_native_constraint "without"(%67, %70 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %72 = apply_native_constraint "without"(%55, %24 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %73 = apply_native_constraint "without"(%55, %72 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %74 = apply_native_constraint "without"(%73, %67 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %75 = attribute = "stablehlo.dot"
    %76 = attribute = "lhs_batching_dimensions"
    %77 = apply_native_constraint "positions"(%55, %71 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %78 = attribute = "rhs_batching_dimensions"
    %79 = apply_native_constraint "positions"(%24, %71 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %80 = attribute = "lhs_contracting_dimensions"
    %81 = apply_native_constraint "positions"(%55, %74 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %82 = attribute = "rhs_contracting_dimensions"
    %83 = apply_native_constraint "positions"(%24, %74 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %84 = apply_native_constraint "make_attribute"(%75, %76, %77, %78, %79, %80, %81, %82, %83 : !pdl.attribute, !pdl.attribute, !pdl.attribute, !pdl.attribute, !pdl.attribute, !pdl.attribute, !pdl.attribute, !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %85 = apply_native_constraint "without"(%55, %24 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %86 = apply_native_constraint "without"(%55, %85 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %87 = apply_native_constraint "without"(%67, %86 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %88 = apply_native_constraint "without"(%67, %87 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %89 = apply_native_constraint "without"(%55, %24 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %90 = apply_native_constraint "without"(%24, %55 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %91 = apply_native_constraint "concat"(%89, %90 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %92 = apply_native_constraint "concat"(%88, %91 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %93 = apply_native_constraint "gather"(%66, %92 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %94 = apply_native_constraint "with_shape"(%10, %93 : !pdl.type, !pdl.attribute) : !pdl.type
    %95 = apply_native_constraint "positions"(%92, %67 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    apply_native_constraint "is_identity"(%95 : !pdl.attribute)
    rewrite %11 {
      %96 = operation "stablehlo.dot_general"(%4, %3 : !pdl.value, !pdl.value)  {"dot_dimension_numbers" = %84, "precision_config" = %6} -> (%10 : !pdl.type)
      replace %11 with %96
    }
  }
  pdl.pattern @add_of_transposes : benefit(0) {
    %0 = type
    %1 = operand : %0
    %2 = attribute
    %3 = type
    %4 = operation "stablehlo.transpose"(%1 : !pdl.value)  {"permutation" = %2} -> (%3 : !pdl.type)
    %5 = operand : %0
    %6 = types
    %7 = operation "stablehlo.transpose"(%5 : !pdl.value)  {"permutation" = %2} -> (%6 : !pdl.range<type>)
    %8 = result 0 of %4
    %9 = result 0 of %7
    %10 = operation "stablehlo.add"(%8, %9 : !pdl.value, !pdl.value)  -> (%3 : !pdl.type)
    rewrite %10 {
      %11 = operation "stablehlo.add"(%1, %5 : !pdl.value, !pdl.value)  -> (%0 : !pdl.type)
      %12 = result 0 of %11
      %13 = operation "stablehlo.transpose"(%12 : !pdl.value)  {"permutation" = %2} -> (%3 : !pdl.type)
      replace %10 with %13
    }
  }
  pdl.pattern @subtract_of_transposes : benefit(0) {
    %0 = type
    %1 = operand : %0
    %2 = attribute
    %3 = type
    %4 = operation "stablehlo.transpose"(%1 : !pdl.value)  {"permutation" = %2} -> (%3 : !pdl.type)
    %5 = operand : %0
    %6 = types
    %7 = operation "stablehlo.transpose"(%5 : !pdl.value)  {"permutation" = %2} -> (%6 : !pdl.range<type>)
    %8 = result 0 of %4
    %9 = result 0 of %7
    %10 = operation "stablehlo.subtract"(%8, %9 : !pdl.value, !pdl.value)  -> (%3 : !pdl.type)
    rewrite %10 {
      %11 = operation "stablehlo.subtract"(%1, %5 : !pdl.value, !pdl.value)  -> (%0 : !pdl.type)
      %12 = result 0 of %11
      %13 = operation "stablehlo.transpose"(%12 : !pdl.value)  {"permutation" = %2} -> (%3 : !pdl.type)
      replace %10 with %13
    }
  }
  pdl.pattern @multiply_of_transposes : benefit(0) {
    %0 = type
    %1 = operand : %0
    %2 = attribute
    %3 = type
    %4 = operation "stablehlo.transpose"(%1 : !pdl.value)  {"permutation" = %2} -> (%3 : !pdl.type)
    %5 = operand : %0
    %6 = types
    %7 = operation "stablehlo.transpose"(%5 : !pdl.value)  {"permutation" = %2} -> (%6 : !pdl.range<type>)
    %8 = result 0 of %4
    %9 = result 0 of %7
    %10 = operation "stablehlo.multiply"(%8, %9 : !pdl.value, !pdl.value)  -> (%3 : !pdl.type)
    rewrite %10 {
      %11 = operation "stablehlo.multiply"(%1, %5 : !pdl.value, !pdl.value)  -> (%0 : !pdl.type)
      %12 = result 0 of %11
      %13 = operation "stablehlo.transpose"(%12 : !pdl.value)  {"permutation" = %2} -> (%3 : !pdl.type)
      replace %10 with %13
    }
  }
  pdl.pattern @negate_of_transpose : benefit(0) {
    %0 = type
    %1 = operand : %0
    %2 = attribute
    %3 = type
    %4 = operation "stablehlo.transpose"(%1 : !pdl.value)  {"permutation" = %2} -> (%3 : !pdl.type)
    %5 = result 0 of %4
    %6 = operation "stablehlo.negate"(%5 : !pdl.value)  -> (%3 : !pdl.type)
    rewrite %6 {
      %7 = operation "stablehlo.negate"(%1 : !pdl.value)  -> (%0 : !pdl.type)
      %8 = result 0 of %7
      %9 = operation "stablehlo.transpose"(%8 : !pdl.value)  {"permutation" = %2} -> (%3 : !pdl.type)
      replace %6 with %9
    }
  }
  pdl.pattern @exponential_of_transpose : benefit(0) {
    %0 = type
    %1 = operand : %0
    %2 = attribute
    %3 = type
    %4 = operation "stablehlo.transpose"(%1 : !pdl.value)  {"permutation" = %2} -> (%3 : !pdl.type)
    %5 = result 0 of %4
    %6 = operation "stablehlo.exponential"(%5 : !pdl.value)  -> (%3 : !pdl.type)
    rewrite %6 {
      %7 = operation "stablehlo.exponential"(%1 : !pdl.value)  -> (%0 : !pdl.type)
      %8 = result 0 of %7
      %9 = operation "stablehlo.transpose"(%8 : !pdl.value)  {"permutation" = %2} -> (%3 : !pdl.type)
      replace %6 with %9
    }
  }
  pdl.pattern @tanh_of_transpose : benefit(0) {
    %0 = type
    %1 = operand : %0
    %2 = attribute
    %3 = type
    %4 = operation "stablehlo.transpose"(%1 : !pdl.value)  {"permutation" = %2} -> (%3 : !pdl.type)
    %5 = result 0 of %4
    %6 = operation "stablehlo.tanh"(%5 : !pdl.value)  -> (%3 : !pdl.type)
    rewrite %6 {
      %7 = operation "stablehlo.tanh"(%1 : !pdl.value)  -> (%0 : !pdl.type)
      %8 = result 0 of %7
      %9 = operation "stablehlo.transpose"(%8 : !pdl.value)  {"permutation" = %2} -> (%3 : !pdl.type)
      replace %6 with %9
    }
  }
}

