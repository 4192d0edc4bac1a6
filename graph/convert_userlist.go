package graph

import (
	"slices"

	"fanline/graph/batch"
	"fanline/graph/model"
	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
)

func idOfList(list domain.UserList) ident.ListID { return list.ID }

// convertLists takes only the viewer's own lists, since the fields of a UserList check nothing.
func convertLists(rows []domain.UserList) []*model.UserList {
	together := batch.New(rows, idOfList)
	return lists.Pointers(lists.Map(rows, func(list domain.UserList) model.UserList {
		return model.UserList{ID: list.ID.Global(), Name: list.Name, Row: list, Batch: together}
	}))
}

// convertListsOfEach converts the lists that each of several users is on, which all form one batch.
func convertListsOfEach(rowsOfEach [][]domain.UserList) [][]*model.UserList {
	distinct := convertLists(lists.Distinct(slices.Concat(rowsOfEach...)))
	byID := lists.ByKey(distinct, func(list *model.UserList) ident.ListID { return list.Row.ID })
	return lists.Map(rowsOfEach, func(rows []domain.UserList) []*model.UserList {
		return lists.Map(rows, func(list domain.UserList) *model.UserList { return byID[list.ID] })
	})
}
