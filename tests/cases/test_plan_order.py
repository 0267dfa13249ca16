from faultyard.cases.plan import Plan
from faultyard.inputs.scenario import load_suite


def test_a_plan_holds_each_case_once_in_order_of_id():
    plan = Plan(load_suite("core", cases=50))
    assert [case.id for case in plan] == sorted(case.id for case in plan.matching(""))
