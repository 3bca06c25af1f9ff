//! The built-in natives on shapes, lists, affine maps, fields and bodies.

use super::{Context, Dependence, Native, NativeKind, Natives};
use crate::ir::{Attribute, AttributeKind, Body, Type, shapes};
use crate::rules::{Item, Op};

type List = Vec<i64>;

/// A number that is an `i64` whatever the arguments are.
fn number(value: Option<impl TryInto<i64>>) -> Option<Attribute> {
    value?.try_into().ok().map(Attribute::from)
}

impl Natives {
    pub(super) fn with_shapes(self) -> Self {
        self.with_shaped_types().with_lists().with_maps().with_fields()
    }

    fn with_shaped_types(self) -> Self {
        self.function("shape_of", |ty: Type| shapes::shape_of(&ty))
            .function("rank", |ty: Type| number(ty.shape().map(<[_]>::len)))
            .function("dim", |ty: Type, axis: i64| number(shapes::dim(&ty, axis)))
            .function("element_count", |ty: Type| number(shapes::element_count(&ty)))
            .function("element_type", |ty: Type| Some(ty.element_type().clone()))
            .function("with_shape", |ty: Type, sizes: List| shapes::with_shape(&ty, &sizes))
            .function("with_element_type", |ty: Type, element: Type| {
                let fits = ty.as_shaped().is_none_or(|it| it.container.may_hold(&element));
                (fits && element.as_shaped().is_none()).then(|| ty.with_element_type(element))
            })
            .function("reassociation", |from: Type, to: Type| shapes::reassociation(&from, &to))
            .constraint("same_type", |left: Type, right: Type| left == right)
            .constraint("same_attribute", |left: Attribute, right: Attribute| left == right)
            .constraint("is_static", |ty: Type| shapes::shape_of(&ty).is_some())
    }

    fn with_lists(self) -> Self {
        let items = |it: &Attribute| shapes::list(it).or_else(|| Some(vec![it.as_i64()?]));
        self.variadic("concat", move |all| {
            let all: Vec<_> = all.iter().map(items).collect::<Option<_>>()?;
            shapes::typed_list(&all.concat(), &Type::integer(64))
        })
        .variadic("array", |all| Some(Attribute::array(all.to_vec())))
        .function("typed_list", |items: List, ty: Type| shapes::typed_list(&items, &ty))
        .function("length", |it: Attribute| {
            number(it.as_array().map(<[_]>::len).or_else(|| Some(shapes::list(&it)?.len())))
        })
        .function("at", |it: Attribute, index: i64| match it.as_array() {
            Some(items) => shapes::at(items, index).cloned(),
            None => number(shapes::at(&shapes::list(&it)?, index).copied()),
        })
        .function("gather", |items: List, indices: List| shapes::gather(&items, &indices))
        .function("positions", |items: List, wanted: List| shapes::positions(&items, &wanted))
        .function("without", |items: List, removed: List| Some(shapes::without(&items, &removed)))
        .function("iota", shapes::iota)
        .function("inverse", |it: Attribute| match shapes::list(&it) {
            Some(items) => shapes::typed_list(&shapes::inverse(&items)?, &Type::integer(64)),
            None => shapes::projection(shapes::map_dims(&it)?, &shapes::inverse(&axes(&it)?)?),
        })
        .constraint("is_permutation", |it| axes(&it).is_some_and(|it| shapes::is_permutation(&it)))
        .constraint("is_identity", |it| axes(&it).is_some_and(|it| shapes::is_identity(&it)))
        .constraint("same_list", |left: List, right: List| left == right)
    }

    fn with_maps(self) -> Self {
        self.function("projection", |count: i64, results: List| shapes::projection(count, &results))
            .function("map_results", |map: Attribute| shapes::map_results(&map))
            .function("map_dims", |map: Attribute| number(shapes::map_dims(&map)))
            .function("compose_maps", |outer: Attribute, inner: Attribute| {
                shapes::compose_maps(&outer, &inner)
            })
    }

    fn with_fields(self) -> Self {
        self.function("field", |it: Attribute, name: String| shapes::field(&it, &name))
            .function("field_or", |it: Attribute, name: String, default: Attribute| {
                let has_fields =
                    matches!(it.kind(), AttributeKind::Dialect(..) | AttributeKind::Dictionary(_));
                has_fields.then(|| shapes::field(&it, &name).unwrap_or(default))
            })
            .function("with_field", |it: Attribute, name: String, value: Attribute| {
                shapes::with_field(&it, &name, &value)
            })
            .variadic("make_attribute", |all| {
                let (name, rest) = all.split_first()?;
                let fields = rest.chunks(2).map(|it| Some((it[0].as_str()?, it.get(1)?.clone())));
                shapes::make_attribute(name.as_str()?, &fields.collect::<Option<Vec<_>>>()?)
            })
            .function("compose", |consumer: Body, argument: usize, producer: Body| {
                consumer.compose(argument, &producer)
            })
    }

    /// The natives that read an op, and so depend on more than their arguments.
    pub(super) fn with_bodies(self) -> Self {
        self.function("body_of", |cx: &mut Context<'_>, op: Op| cx.body(op))
            .constraint("lacks_attribute", |cx: &mut Context<'_>, op: Op, name: String| {
                cx.attribute(op, &name).is_none()
            })
    }

    /// Adds a function from any number of attributes to one.
    fn variadic(
        self,
        name: &str,
        function: impl Fn(&[Attribute]) -> Option<Attribute> + Send + Sync + 'static,
    ) -> Self {
        let native = Native::untyped(move |_, arguments, results| {
            let attribute = |item: &Item| match item {
                Item::Attribute(attribute) => Some(attribute.clone()),
                _ => None,
            };
            let attributes: Option<Vec<_>> = arguments.iter().map(attribute).collect();
            let result = attributes.and_then(|all| function(&all));
            Ok(result.map(|it| results.push(Item::Attribute(it))).is_some())
        });
        let native = native.depending_on(Dependence::Arguments);
        self.with(NativeKind::Constraint, name, native.clone()).with(
            NativeKind::Rewrite,
            name,
            native,
        )
    }
}

/// The items of a list, or the dimensions of a map that gives as many as it takes.
fn axes(attribute: &Attribute) -> Option<List> {
    let is_square = |results: &List| shapes::map_dims(attribute) == Some(results.len() as i64);
    shapes::list(attribute).or_else(|| shapes::map_results(attribute).filter(is_square))
}
